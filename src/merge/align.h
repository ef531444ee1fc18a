/* Within merge/: which items of one list are those of another. */
#pragma once

#include "base/text.h"

#define UNMATCHED SIZE_MAX

/* For each of `old`, the index of its equal in `new`, rising, or UNMATCHED. */
size_t *align_equal(struct arena *arena, const struct strings *old, const struct strings *new);

struct stretch {
    size_t old_start, old_end, new_start, new_end;
};

/* Above 0 if the two may be matched; the more, the better. */
typedef unsigned match_score(size_t old, size_t new, const void *context);

/* Sets the rising matches with the best total, unless the stretch is too long to try them all. */
void align_best(size_t *matches, struct stretch stretch, match_score *score, const void *context);
