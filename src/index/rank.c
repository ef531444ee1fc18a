#include "index/rank.h"

#include <math.h>

/* How much of each part comes from the note as a whole. */
static const float NOTE_SHARE = 0.3F;
/* How far a claim's cosine is drawn up toward that of the claim before it, or after it. */
static const float PULL_OF_PREVIOUS = 0.5F, PULL_OF_NEXT = 0.3F;
/* A passage without a vector that holds all of the query's words is taken to be this close, as a
 * share of the closest passage's cosine. */
static const float ASSUMED_CLOSENESS = 0.7F;

/* In manuals. scripts/prompts/ measures these. */
static const float MANUAL_WORDS_SHARE = 0.67F, WORTH_OF_MORE_WORDS = 0.17F, WORTH_OF_NAME = 0.15F;
static const float MANUAL_NOTE_SHARE = 0.45F;
/* What a claim gains by leading its section, or its note; and the place from which it has none. */
static const float LEAD_OF_SECTION = 0.06F, LEAD_OF_NOTE = 0.075F;
enum { END_OF_SECTION = 16, END_OF_NOTE = 200 };

/* A passage, or a note that stands for its passages with a score that none of them exceeds. */
struct rank_candidate {
    struct ranked ranked;
    const struct outline_note *note; /* NULL for a passage */
};

struct heap {
    ARRAY_OF(struct rank_candidate);
};

struct ranking {
    struct arena *arena;
    struct bm25 words;
    const float *cosines;
    struct rank_weights weights;
    float assumed; /* the closeness of a full match without a vector */
    struct heap heap;
};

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

static bool comes_before(const struct rank_candidate *first, const struct rank_candidate *second)
{
    const struct ranked *a = &first->ranked, *b = &second->ranked;

    return a->score > b->score || (a->score == b->score && a->at < b->at);
}

static void sift_down(const struct heap *heap, size_t at)
{
    struct rank_candidate *items = heap->items, moving = items[at];

    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && comes_before(&items[child + 1], &items[child]);
        if (!comes_before(&items[child], &moving))
            break;
        items[at] = items[child];
    }
    items[at] = moving;
}

static void push(struct heap *heap, struct arena *arena, struct rank_candidate candidate)
{
    size_t at = heap->count;

    ARRAY_PUSH(arena, heap, candidate);
    for (; at && comes_before(&candidate, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = candidate;
}

static float largest(const float *values, size_t start, size_t end)
{
    float found = 0;

    for (size_t at = start; values && at < end; at++)
        found = larger(found, values[at]);
    return found;
}

static float keyword_part(const struct ranking *ranking, const struct outline_note *note, float own)
{
    const struct bm25 *words = &ranking->words;

    return mix(own / words->passage_par,
               words->notes[note - words->outline->notes.items] / words->note_par);
}

static float assumed_meaning(const struct ranking *ranking, float keyword)
{
    return ranking->assumed * (keyword < 1 ? keyword : 1);
}

static struct ranked scored(const struct ranking *ranking, size_t at, float keyword, float meaning)
{
    float score = ranking->cosines
                      ? ranking->weights.keyword * keyword + ranking->weights.meaning * meaning
                      : keyword;

    return (struct ranked){(uint32_t)at, score, keyword, meaning};
}

static bool is_a_match(const struct ranking *ranking, const struct bm25_passage *passage, size_t at)
{
    const float *cosines = ranking->cosines;

    return passage->matched ||
           (cosines && cosines[at] != 0 && cosines[at] >= ranking->weights.floor);
}

/* From 1 for the first, falling quickly and then slowly to 0 at `end`. */
static float earliness(size_t place, size_t end)
{
    return larger(0, 1 - log1pf((float)place) / log1pf((float)end));
}

static float mean_cosine(const float *cosines, const struct outline_note *note)
{
    float sum = 0, count = 0;

    for (size_t at = note->start; cosines && at < note->end; at++) {
        sum += cosines[at];
        count += cosines[at] != 0;
    }
    return sum / larger(count, 1);
}

/* Two of a query's words together say more than one that is as rare as both. */
static float manual_keyword_part(const struct ranking *ranking, float own, size_t shared,
                                 float name)
{
    return MANUAL_WORDS_SHARE * own / ranking->words.passage_par +
           WORTH_OF_MORE_WORDS * log1pf((float)shared) + WORTH_OF_NAME * name;
}

static struct ranked with_lead(const struct ranking *ranking, struct ranked ranked, float lead)
{
    /* Without vectors the words make the whole score, and the lead keeps its worth beside them. */
    ranked.score += ranking->cosines ? lead : 2 * lead;
    return ranked;
}

/* A long manual has a close line for any query, so the note counts by the mean of its lines. */
static void open_manual(struct ranking *ranking, const struct outline_note *note)
{
    const struct bm25_passage *passages = bm25_passages(ranking->arena, &ranking->words, note);
    const float *cosines = ranking->cosines;
    float of_note = mean_cosine(cosines, note);
    float name = (float)bm25_overlap(&ranking->words, note->start).rarest;
    size_t claims = 0;

    for (size_t at = note->start; at < note->end; at++) {
        const struct bm25_passage *passage = &passages[at - note->start];
        struct outline_entry entry = ranking->words.outline->items[at];

        claims += entry.is_claim;
        if (!is_a_match(ranking, passage, at))
            continue;

        size_t shared = passage->matched ? bm25_overlap(&ranking->words, at).shared : 0;
        float keyword = manual_keyword_part(ranking, passage->score, shared, name);
        float meaning = assumed_meaning(ranking, keyword);
        float lead = 0;

        if (cosines && cosines[at] != 0)
            meaning = (1 - MANUAL_NOTE_SHARE) * cosines[at] + MANUAL_NOTE_SHARE * of_note;
        if (entry.is_claim)
            lead = LEAD_OF_SECTION * earliness(entry.place, END_OF_SECTION) +
                   LEAD_OF_NOTE * earliness(claims - 1, END_OF_NOTE);

        struct ranked ranked = with_lead(ranking, scored(ranking, at, keyword, meaning), lead);

        push(&ranking->heap, ranking->arena, (struct rank_candidate){.ranked = ranked});
    }
}

static void open_note(struct ranking *ranking, const struct outline_note *note)
{
    const struct bm25_passage *passages = bm25_passages(ranking->arena, &ranking->words, note);
    const float *cosines = ranking->cosines;
    float closest = largest(cosines, note->start, note->end);

    for (size_t at = note->start; at < note->end; at++) {
        const struct bm25_passage *passage = &passages[at - note->start];
        bool has_vector = cosines && cosines[at] != 0;

        if (!is_a_match(ranking, passage, at))
            continue;

        float keyword = keyword_part(ranking, note, passage->score);
        float meaning =
            has_vector ? mix(cosine_in_context(ranking->words.outline, note, cosines, at), closest)
                       : assumed_meaning(ranking, keyword);
        struct ranked ranked = scored(ranking, at, keyword, meaning);

        push(&ranking->heap, ranking->arena, (struct rank_candidate){.ranked = ranked});
    }
}

/* A score that none of the note's passages exceeds. `closest` is the highest of their cosines. */
static struct ranked ceiling_of(const struct ranking *ranking, const struct outline_note *note,
                                float words, float closest)
{
    bool is_manual = ranking->weights.for_manuals;
    float keyword = is_manual && words > 0
                        ? manual_keyword_part(ranking, words, ranking->words.concept_count, 1)
                        : keyword_part(ranking, note, words);
    float meaning = larger(mix(closest, closest), assumed_meaning(ranking, keyword));
    struct ranked ceiling = scored(ranking, note->start, keyword, meaning);

    return is_manual ? with_lead(ranking, ceiling, LEAD_OF_SECTION + LEAD_OF_NOTE) : ceiling;
}

struct ranking *rank_passages(struct arena *arena, const struct bm25 *words, const float *cosines,
                              struct rank_weights weights)
{
    /* Room for the passages of the notes that a search usually opens. */
    enum { SPARE = 4096 };
    const struct outline *outline = words->outline;
    struct ranking *ranking = arena_alloc(arena, sizeof *ranking);
    struct heap *heap = &ranking->heap;
    size_t room = outline->notes.count + SPARE;

    *ranking = (struct ranking){arena,
                                *words,
                                cosines,
                                weights,
                                ASSUMED_CLOSENESS * largest(cosines, 0, outline->count),
                                {arena_array(arena, room, sizeof *heap->items), 0, room}};
    ARRAY_EACH (note, &outline->notes) {
        float ceiling = words->ceilings[note - outline->notes.items];
        float closest = largest(cosines, note->start, note->end);

        if (ceiling == 0 && !(cosines && closest >= weights.floor))
            continue;
        heap->items[heap->count++] =
            (struct rank_candidate){ceiling_of(ranking, note, ceiling, closest), note};
    }
    for (size_t at = heap->count / 2; at--;)
        sift_down(heap, at);
    return ranking;
}

float rank_section_cosine(const struct outline *outline, const float *cosines, size_t at)
{
    size_t start = at, end = at + 1;

    while (start && outline->items[start].place)
        start--;
    while (end < outline->count && outline->items[end].place)
        end++;
    return largest(cosines, start, end);
}

bool ranking_take(struct ranked *out, struct ranking *ranking)
{
    for (struct heap *heap = &ranking->heap; heap->count;) {
        struct rank_candidate best = heap->items[0];

        heap->items[0] = heap->items[--heap->count];
        sift_down(heap, 0);
        if (!best.note) {
            *out = best.ranked;
            return true;
        }
        if (ranking->weights.for_manuals)
            open_manual(ranking, best.note);
        else
            open_note(ranking, best.note);
    }
    return false;
}
