#include "index/bm25.h"

#include "index/postings.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Length counts for little in a passage: a short claim is seldom the better answer for that. */
static const float SATURATION = 0.7F, PASSAGE_LENGTH_SHARE = 0.2F, NOTE_LENGTH_SHARE = 0.75F;
/* What a term in the headings is worth, in occurrences. */
static const float HEADING_COUNT = 0.8F;
/* A note that is about a term repeats it. */
static const float TYPICAL_NOTE_STRENGTH = 1.3F;

/* What the claims from two before a match to two after it get. A claim more often goes on from the
 * last than leads into the next. */
enum { REACH = 2 };
static const float SPREAD[2 * REACH + 1] = {0.3F, 0.45F, 1, 0.65F, 0.45F};

enum { LENGTHS = 128 };

/* A passage that holds a wording. */
struct match {
    uint32_t at : 31; /* in the outline */
    uint32_t spreads : 1;
    float strength;
};

/* One wording's, in order. They are many, and grow in place. */
struct matches {
    ARRAY_OF(struct match);
    size_t next; /* after those of the last note that was scored */
};

struct bm25_concept {
    struct matches *wordings;
    size_t count;
    float weight;
    bool is_telling; /* some passage has it, and it is no small talk */
};

/* What one concept has in one note. */
struct share {
    float count, strongest;
};

struct scorer {
    const struct outline *outline;
    struct bm25 scores;
    float passage_length, note_length; /* on average */
    size_t longest;                    /* the most passages of any note */
    float once[2][2][LENGTHS];         /* the commonest strengths: in the text, in the headings */

    struct share *shares; /* of the concept in hand, for each note */
    uint32_t *sharers;    /* the notes whose share is not nothing */
    size_t sharer_count;
    bool *mixed; /* for each note: it holds several concepts */

    struct matches *matches;         /* of the wording in hand */
    float weight;                    /* its */
    const struct outline_note *note; /* of the last posting */
    bool strayed;                    /* a posting was of no passage */
};

static void raise_to(float *value, float least)
{
    *value = least > *value ? least : *value;
}

static float saturate(float count, float relative_length, float length_share)
{
    return count * (SATURATION + 1) /
           (count + SATURATION * (1 - length_share + length_share * relative_length));
}

static float rarity(size_t having, size_t all)
{
    return logf(1 + (fmaxf((float)all - (float)having, 0) + 0.5F) / ((float)having + 0.5F));
}

static float strength_of(const struct scorer *scorer, uint32_t in_text, bool in_headings,
                         size_t length)
{
    return saturate((float)in_text + (in_headings ? HEADING_COUNT : 0),
                    (float)length / scorer->passage_length, PASSAGE_LENGTH_SHARE);
}

static void add_match(struct matches *matches, struct match match)
{
    if (matches->count == matches->capacity) {
        matches->capacity = 2 * matches->capacity + 64;
        matches->items = memory_or_abort(realloc(matches->items, matches->capacity * sizeof match));
    }
    matches->items[matches->count++] = match;
}

static void add_posting(struct scorer *scorer, const struct outline_note *note,
                        const struct posting *posting)
{
    size_t at = note->start + (size_t)(posting->passage - note->first_id);
    size_t note_at = (size_t)(note - scorer->outline->notes.items);
    struct outline_entry entry = scorer->outline->items[at];
    struct share *share = &scorer->shares[note_at];
    bool in_headings = posting->in_headings;
    float strength =
        scorer->weight * (posting->in_text < 2
                              ? scorer->once[posting->in_text][in_headings][entry.length]
                              : strength_of(scorer, posting->in_text, in_headings, entry.length));

    add_match(scorer->matches,
              (struct match){at & INT32_MAX, posting->in_text && entry.is_claim, strength});
    if (share->strongest == 0 && strength > 0)
        scorer->sharers[scorer->sharer_count++] = (uint32_t)note_at;
    share->count += scorer->weight * (float)posting->in_text;
    raise_to(&share->strongest, strength);
}

static void take_posting(void *context, struct posting posting)
{
    struct scorer *scorer = context;
    const struct outline_note *note = scorer->note;
    const struct outline_note *last =
        scorer->outline->notes.items + scorer->outline->notes.count - 1;

    while (note < last && note[1].first_id <= posting.passage)
        note++;
    scorer->note = note;
    if ((uint64_t)posting.passage - (uint64_t)note->first_id < note->end - note->start)
        add_posting(scorer, note, &posting);
    else
        scorer->strayed = true;
}

static void end_concept(struct scorer *scorer, struct bm25_concept *scored)
{
    const struct outline *outline = scorer->outline;
    size_t passages = 0, notes = 0;

    for (size_t i = 0; i < scored->count; i++)
        passages += scored->wordings[i].count;
    for (size_t i = 0; i < scorer->sharer_count; i++)
        notes += scorer->shares[scorer->sharers[i]].count > 0;

    float note_weight = rarity(notes, outline->notes.count);

    scored->weight = rarity(passages, outline->count);
    while (scorer->sharer_count) {
        size_t at = scorer->sharers[--scorer->sharer_count];
        float length = (float)outline->notes.items[at].length / scorer->note_length;

        scorer->scores.notes[at] +=
            note_weight * saturate(scorer->shares[at].count, length, NOTE_LENGTH_SHARE);
        scorer->mixed[at] = scorer->scores.ceilings[at] > 0;
        scorer->scores.ceilings[at] += scored->weight * scorer->shares[at].strongest;
        scorer->shares[at] = (struct share){0};
    }
    scorer->scores.passage_par += scored->weight;
    scorer->scores.note_par += note_weight * TYPICAL_NOTE_STRENGTH;
}

static void release_matches(void *matches)
{
    free(((struct matches *)matches)->items);
}

static void score_concept(struct scorer *scorer, struct arena *arena, struct db *db,
                          const struct query_concept *concept)
{
    struct bm25_concept *scored = &scorer->scores.concepts[scorer->scores.concept_count++];

    scored->wordings = arena_array(arena, concept->count, sizeof *scored->wordings);
    ARRAY_EACH (wording, concept) {
        scorer->matches = &scored->wordings[scored->count++];
        scorer->note = scorer->outline->notes.items;
        scorer->weight = wording->weight;
        arena_defer(arena, release_matches, scorer->matches);
        postings_each(arena, db, &wording->terms, take_posting, scorer);
    }
    end_concept(scorer, scored);
    for (size_t i = 0; i < scored->count && !concept->is_small_talk; i++)
        scored->is_telling |= scored->wordings[i].count > 0;
}

static void measure_lengths(struct scorer *scorer)
{
    const struct outline *outline = scorer->outline;
    size_t length = 1;

    ARRAY_EACH (note, &outline->notes) {
        length += note->length;
        if (note->end - note->start > scorer->longest)
            scorer->longest = note->end - note->start;
    }
    scorer->passage_length = (float)length / (float)outline->count;
    scorer->note_length = (float)length / (float)outline->notes.count;
    for (size_t words = 0; words < LENGTHS; words++)
        for (uint32_t where = 1; where < 4; where++)
            scorer->once[where / 2][where % 2][words] =
                strength_of(scorer, where / 2, where % 2, words);
}

/* Notes mostly come in order, so the search widens from where the last one ended. */
static size_t first_from(const struct matches *matches, size_t at)
{
    size_t next = matches->next, low = next && matches->items[next - 1].at < at ? next : 0;
    size_t high = low;

    for (size_t step = 1; high < matches->count && matches->items[high].at < at; step *= 2) {
        low = high + 1;
        high = matches->count - high > step ? high + step : matches->count;
    }
    while (low < high) {
        size_t middle = (low + high) / 2;

        if (matches->items[middle].at < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* `passages` and `strengths` are those of the note alone. Says whether it has any match. */
static bool spread_matches(struct bm25_passage *passages, float *strengths, struct matches *matches,
                           const struct outline *outline, const struct outline_note *note)
{
    const struct outline_entry *entries = outline->items + note->start;
    size_t count = note->end - note->start, first = first_from(matches, note->start), next = first;

    for (; next < matches->count && (size_t)matches->items[next].at - note->start < count; next++) {
        struct match match = matches->items[next];
        size_t at = (size_t)match.at - note->start;

        passages[at].matched = true;
        raise_to(&strengths[at], match.strength);
        for (size_t i = 0; match.spreads && i < COUNT_OF(SPREAD); i++)
            if (at + i - REACH < count && entries[at + i - REACH].is_claim)
                raise_to(&strengths[at + i - REACH], match.strength * SPREAD[i]);
    }
    matches->next = next;
    return next > first;
}

/* Both arrays come as zeros, and `strengths` is left so. */
static void score_passages(struct bm25_passage *passages, float *strengths,
                           const struct bm25 *scores, const struct outline_note *note)
{
    for (size_t i = 0; i < scores->concept_count; i++) {
        const struct bm25_concept *scored = &scores->concepts[i];
        bool has_any = false;

        for (size_t wording = 0; wording < scored->count; wording++)
            has_any |= spread_matches(passages, strengths, &scored->wordings[wording],
                                      scores->outline, note);
        for (size_t at = 0; has_any && at < note->end - note->start; at++) {
            passages[at].score += scored->weight * strengths[at];
            strengths[at] = 0;
        }
    }
}

/* The sum of each concept's strongest match is far too high where they stand apart. */
static void lower_ceilings(struct scorer *scorer, struct arena *arena)
{
    const struct outline *outline = scorer->outline;
    struct bm25_passage *passages = arena_array(arena, scorer->longest, sizeof *passages);
    float *strengths = arena_array(arena, scorer->longest, sizeof *strengths);

    for (size_t i = 0; i < outline->notes.count; i++) {
        const struct outline_note *note = &outline->notes.items[i];
        float best = 0;

        if (!scorer->mixed[i])
            continue;
        score_passages(passages, strengths, &scorer->scores, note);
        for (size_t at = 0; at < note->end - note->start; at++) {
            raise_to(&best, passages[at].score);
            passages[at] = (struct bm25_passage){0};
        }
        scorer->scores.ceilings[i] = best;
    }
}

struct bm25 bm25_score(struct arena *arena, struct db *db, const struct outline *outline,
                       const struct query_concepts *concepts)
{
    size_t notes = outline->notes.count;
    struct scorer scorer = {
        .outline = outline,
        .scores = {outline, arena_array(arena, notes, sizeof(float)),
                   arena_array(arena, notes, sizeof(float)), FLT_MIN, FLT_MIN,
                   .concepts = arena_array(arena, concepts->count, sizeof(struct bm25_concept))},
        .shares = arena_array(arena, notes, sizeof(struct share)),
        .sharers = arena_array(arena, notes, sizeof(uint32_t)),
        .mixed = arena_array(arena, notes, sizeof(bool))};

    if (!outline->count)
        return scorer.scores;
    measure_lengths(&scorer);
    ARRAY_EACH (concept, concepts)
        score_concept(&scorer, arena, db, concept);
    lower_ceilings(&scorer, arena);
    db_check(db, scorer.strayed ? SQLITE_CORRUPT : SQLITE_OK);
    return scorer.scores;
}

struct bm25_passage *bm25_passages(struct arena *arena, const struct bm25 *scores,
                                   const struct outline_note *note)
{
    size_t count = note->end - note->start;
    struct bm25_passage *passages = arena_array(arena, count, sizeof *passages);

    score_passages(passages, arena_array(arena, count, sizeof(float)), scores, note);
    return passages;
}

struct bm25_overlap bm25_overlap(const struct bm25 *scores, size_t at)
{
    struct bm25_overlap overlap = {0};

    for (size_t i = 0; i < scores->concept_count; i++) {
        const struct bm25_concept *scored = &scores->concepts[i];
        bool is_held = false;

        if (!scored->is_telling)
            continue;
        for (size_t k = 0; k < scored->count; k++) {
            const struct matches *matches = &scored->wordings[k];
            size_t found = first_from(matches, at);

            is_held |= found < matches->count && matches->items[found].at == at;
        }
        if (is_held) {
            overlap.shared++;
            overlap.rarest = fmax(overlap.rarest, scored->weight);
        }
    }
    overlap.rarest /= log((double)scores->outline->count + 1);
    return overlap;
}
