#include "index/bm25.h"

#include "index/postings.h"

#include <float.h>
#include <math.h>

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

/* One concept's value for each of many things, of which few are not zero. */
struct sparse {
    float *values;
    uint32_t *filled;
    size_t count;
};

struct scorer {
    const struct outline *outline;
    struct bm25 scores;
    float passage_length, note_length; /* on average */
    struct sparse strengths, counts;   /* for passages, and for notes */
    size_t matches;
    const struct outline_note *note; /* of the last posting */
    float weight;                    /* of the wording in hand */
    bool strayed;                    /* a posting was of no passage */
};

static struct sparse sparse_new(struct arena *arena, size_t size)
{
    return (struct sparse){arena_array(arena, size, sizeof(float)),
                           arena_array(arena, size, sizeof(uint32_t)), 0};
}

static void raise_to(struct sparse *sparse, size_t at, float value)
{
    if (value <= sparse->values[at])
        return;
    if (sparse->values[at] == 0)
        sparse->filled[sparse->count++] = (uint32_t)at;
    sparse->values[at] = value;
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

static void add_posting(struct scorer *scorer, const struct outline_note *note,
                        const struct posting *posting, float weight)
{
    const struct outline_entry *entries = scorer->outline->items;
    size_t at = note->start + (size_t)(posting->passage - note->first_id);
    size_t note_at = (size_t)(note - scorer->outline->notes.items);
    float length = entries[at].length / scorer->passage_length, count = (float)posting->in_text;
    float strength = weight * saturate(count + (posting->in_headings ? HEADING_COUNT : 0), length,
                                       PASSAGE_LENGTH_SHARE);

    scorer->matches++;
    scorer->scores.matched[at] = true;
    raise_to(&scorer->strengths, at, strength);
    raise_to(&scorer->counts, note_at, scorer->counts.values[note_at] + weight * count);
    for (size_t i = 0; posting->in_text && entries[at].is_claim && i < COUNT_OF(SPREAD); i++) {
        size_t near = at + i - REACH;

        if (near >= note->start && near < note->end && entries[near].is_claim)
            raise_to(&scorer->strengths, near, strength * SPREAD[i]);
    }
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
        add_posting(scorer, note, &posting, scorer->weight);
    else
        scorer->strayed = true;
}

static void end_concept(struct scorer *scorer)
{
    const struct outline *outline = scorer->outline;
    float passage_weight = rarity(scorer->matches, outline->count);
    float note_weight = rarity(scorer->counts.count, outline->notes.count);

    while (scorer->strengths.count) {
        size_t at = scorer->strengths.filled[--scorer->strengths.count];

        scorer->scores.passages[at] += passage_weight * scorer->strengths.values[at];
        scorer->strengths.values[at] = 0;
    }
    while (scorer->counts.count) {
        size_t at = scorer->counts.filled[--scorer->counts.count];
        float length = (float)outline->notes.items[at].length / scorer->note_length;

        scorer->scores.notes[at] +=
            note_weight * saturate(scorer->counts.values[at], length, NOTE_LENGTH_SHARE);
        scorer->counts.values[at] = 0;
    }
    scorer->scores.passage_par += passage_weight;
    scorer->scores.note_par += note_weight * TYPICAL_NOTE_STRENGTH;
    scorer->matches = 0;
}

struct bm25 bm25_score(struct arena *arena, struct db *db, const struct outline *outline,
                       const struct concepts *concepts)
{
    struct bm25 scores = {arena_array(arena, outline->count, sizeof(float)),
                          arena_array(arena, outline->notes.count, sizeof(float)),
                          arena_array(arena, outline->count, sizeof(bool)), FLT_MIN, FLT_MIN};
    double length = 1;

    if (!outline->count)
        return scores;
    ARRAY_EACH (note, &outline->notes)
        length += (double)note->length;

    struct arena *scratch = arena_new();
    struct scorer scorer = {.outline = outline,
                            .scores = scores,
                            .passage_length = (float)length / (float)outline->count,
                            .note_length = (float)length / (float)outline->notes.count,
                            .strengths = sparse_new(scratch, outline->count),
                            .counts = sparse_new(scratch, outline->notes.count)};

    ARRAY_EACH (concept, concepts) {
        ARRAY_EACH (wording, concept) {
            scorer.note = outline->notes.items;
            scorer.weight = wording->weight;
            postings_each(scratch, db, &wording->terms, take_posting, &scorer);
        }
        end_concept(&scorer);
    }
    db_check(db, scorer.strayed ? SQLITE_CORRUPT : SQLITE_OK);
    arena_free(scratch);
    return scorer.scores;
}
