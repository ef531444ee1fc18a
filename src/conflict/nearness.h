/* For each claim, the others that are most likely to be about the same thing. */
#pragma once

#include "conflict/parsed_sentence.h"

struct near_claim {
    uint32_t position;
    float nearness; /* above 0 */
};

struct near_claims {
    ARRAY_OF(struct near_claim);
};

/* One list for each claim. If `a` lists `b`, then `b` lists `a`, with the same nearness. Rare words
 * count most, and claims of one section count little, since a writer seldom contradicts the line
 * above. */
struct near_claims *nearness_find(struct arena *arena, const struct sentence *claims, size_t count);
/* Lists each of the two for the other with that nearness, unless they are nearer already. */
void nearness_raise(struct near_claims *lists, struct arena *arena, size_t a, size_t b,
                    float nearness);
