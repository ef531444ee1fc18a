/* BM25 for passages and for whole notes. */
#pragma once

#include "index/concepts.h"
#include "index/outline.h"

struct bm25 {
    float *passages; /* a claim also gets some credit for what its neighbours hold */
    float *notes;
    bool *matched; /* whether a passage, or its headings, holds any concept itself */
    /* What a full match would score. Against that, a match on one word of many stays weak, even if
     * it is the best that there is. */
    float passage_par, note_par;
};

struct bm25 bm25_score(struct arena *arena, struct db *db, const struct outline *outline,
                       const struct concepts *concepts);
