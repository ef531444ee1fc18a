/* AGM contraction: which beliefs a mind gives up, so that a conclusion no longer follows. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct candidate {
    double entrenchment;
    int64_t expressed;
    bool goes;
};

/* One way in which the conclusion follows: the indexes of the candidates that it needs. */
struct justification {
    ARRAY_OF(size_t);
};

struct justifications {
    ARRAY_OF(struct justification);
};

/* Marks a set that breaks every justification: the fewest, then the least entrenched, then the
 * oldest. The search is exact for any mind of a usual size; past a bound it keeps its best so far.
 */
void revision_choose(struct candidate *candidates, size_t count, struct arena *arena,
                     const struct justifications *justifications);
