/* Every passage that matches a query, best first, by words and by meaning. */
#pragma once

#include "index/bm25.h"

struct rank_weights {
    float meaning, keyword; /* they add up to 1 */
    float floor;            /* the least cosine of a passage that holds none of the query's words */
    /* The notes are manuals, whose sections lead with their point and go on to the details. */
    bool for_manuals;
};

struct ranked {
    uint32_t at; /* in the outline */
    float score;
    float keyword, meaning; /* its two parts, each with the passage's surroundings */
};

struct ranking;

/* `cosines` has one for each passage, 0 where it has no vector, or is NULL to go by words alone.
 * They and the outline must last as long as `arena`. */
struct ranking *rank_passages(struct arena *arena, const struct bm25 *words, const float *cosines,
                              struct rank_weights weights);
/* The highest cosine among the claims under the same heading as this passage. */
float rank_section_cosine(const struct outline *outline, const float *cosines, size_t at);
/* The best that has not been taken yet. Equals come in the order of the outline. */
bool ranking_take(struct ranked *out, struct ranking *ranking);
