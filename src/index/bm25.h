/* BM25 for passages and for whole notes. A common word is in far more passages than anyone will
 * look at, so passages are scored a note at a time, when asked for. */
#pragma once

#include "index/concepts.h"
#include "index/outline.h"

struct bm25_concept;

struct bm25 {
    const struct outline *outline;
    float *notes;
    float *ceilings; /* for each note: none of its passages scores more. 0 if none matches. */
    /* What a full match would score. Against that, a match on one word of many stays weak, even if
     * it is the best that there is. */
    float passage_par, note_par;
    struct bm25_concept *concepts;
    size_t concept_count;
};

struct bm25_passage {
    float score;  /* a claim also gets some credit for what its neighbours hold */
    bool matched; /* it, or its headings, holds a concept itself */
};

/* Which of the query's concepts one passage holds, leaving small talk aside. */
struct bm25_overlap {
    size_t shared; /* how many stand in its words or its headings */
    double rarest; /* of those: 0 for one that every passage has, about 1 if only this has it */
};

struct bm25 bm25_score(struct arena *arena, struct db *db, const struct outline *outline,
                       const struct query_concepts *concepts);
/* One for each passage of the note. */
struct bm25_passage *bm25_passages(struct arena *arena, const struct bm25 *scores,
                                   const struct outline_note *note);
/* `at` is the passage's place in the outline. */
struct bm25_overlap bm25_overlap(const struct bm25 *scores, size_t at);
