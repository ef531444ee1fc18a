#include "index/rank.h"

/* How much of each part comes from the note as a whole. */
static const float NOTE_SHARE = 0.3F;
/* How far a claim's cosine is drawn up toward that of the claim before it, or after it. */
static const float PULL_OF_PREVIOUS = 0.5F, PULL_OF_NEXT = 0.3F;
/* A passage without a vector that holds all of the query's words is taken to be this close, as a
 * share of the closest passage's cosine. */
static const float ASSUMED_CLOSENESS = 0.7F;

static float larger(float a, float b)
{
    return a > b ? a : b;
}

static float mix(float own, float of_note)
{
    return (1 - NOTE_SHARE) * own + NOTE_SHARE * of_note;
}

static float cosine_in_context(const struct outline *outline, const struct outline_note *note,
                               const float *cosines, size_t at)
{
    const struct outline_entry *entries = outline->items;
    float own = cosines[at], lift = 0;

    if (entries[at].is_claim && at > note->start && entries[at - 1].is_claim)
        lift = larger(lift, PULL_OF_PREVIOUS * (cosines[at - 1] - own));
    if (entries[at].is_claim && at + 1 < note->end && entries[at + 1].is_claim)
        lift = larger(lift, PULL_OF_NEXT * (cosines[at + 1] - own));
    return own + lift;
}

static bool comes_before(const struct ranked *a, const struct ranked *b)
{
    return a->score > b->score || (a->score == b->score && a->at < b->at);
}

static void sift_down(const struct ranking *ranking, size_t at)
{
    struct ranked *heap = ranking->heap, moving = heap[at];

    for (size_t child; (child = 2 * at + 1) < ranking->count; at = child) {
        child += child + 1 < ranking->count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static float largest(const float *values, size_t start, size_t end)
{
    float found = 0;

    for (size_t at = start; values && at < end; at++)
        found = larger(found, values[at]);
    return found;
}

struct ranking rank_passages(struct arena *arena, const struct outline *outline,
                             const struct bm25 *words, const float *cosines,
                             struct rank_weights weights)
{
    struct ranking ranking = {arena_array(arena, outline->count, sizeof *ranking.heap), 0};
    float assumed = ASSUMED_CLOSENESS * largest(cosines, 0, outline->count);

    ARRAY_EACH (note, &outline->notes) {
        float note_keyword = words->notes[note - outline->notes.items] / words->note_par;
        float closest = largest(cosines, note->start, note->end);

        for (size_t at = note->start; at < note->end; at++) {
            bool has_vector = cosines && cosines[at] != 0;

            if (!words->matched[at] && !(has_vector && cosines[at] >= weights.floor))
                continue;

            float keyword = mix(words->passages[at] / words->passage_par, note_keyword);
            float meaning = has_vector ? mix(cosine_in_context(outline, note, cosines, at), closest)
                                       : assumed * (keyword < 1 ? keyword : 1);
            float score = cosines ? weights.keyword * keyword + weights.meaning * meaning : keyword;

            ranking.heap[ranking.count++] = (struct ranked){(uint32_t)at, score, keyword, meaning};
        }
    }
    for (size_t at = ranking.count / 2; at--;)
        sift_down(&ranking, at);
    return ranking;
}

bool ranking_take(struct ranked *out, struct ranking *ranking)
{
    if (!ranking->count)
        return false;
    *out = ranking->heap[0];
    ranking->heap[0] = ranking->heap[--ranking->count];
    sift_down(ranking, 0);
    return true;
}
