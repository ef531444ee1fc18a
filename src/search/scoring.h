/* Within search/: how well each passage matches a query, by its words and by its meaning. */
#pragma once

#include "index/bm25.h"
#include "index/embeddings.h"

struct scoring {
    struct vault *vault;
    const char *query;
    bool wants_meaning;

    /* The results, which last until scoring_end. */
    struct outline outline;
    struct bm25 words;
    float *cosines; /* NULL when going by words alone */

    struct arena *arena, *model_arena; /* NULL until they are needed */
    struct embeddings *model;
    struct error *model_trouble;
};

/* Brings the index level with the files, and meanwhile scores it as it stood, since it seldom
 * changes. */
struct error *scoring_refresh_index(struct scoring *scoring);
/* Fills in the results for the index as it is now, keeping any that still hold. A model that cannot
 * be used leaves a warning in the vault. */
void scoring_complete(struct scoring *scoring);
void scoring_end(struct scoring *scoring);
