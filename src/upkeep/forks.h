/* What a merge leaves to be recorded, because neither side could know it. */
#pragma once

#include "change/change.h"
#include "merge/merge.h"

/* The ids of a buried memory, and of two that took its place. */
struct rivalry {
    const char *dead, *a, *b;
};

struct rivalries {
    ARRAY_OF(struct rivalry);
};

/* Makes rivals of different replacements for one memory, once. `out` is added to, unless NULL. */
struct error *record_forks(struct rivalries *out, struct change *change);

/* The same as a change of its own, which also brings what was recorded under each lost id to the
 * one that was kept, and gives a tombstone to what one side stamped and the other deleted. */
struct error *change_reconcile(struct receipt *out, struct rivalries *rivalries,
                               struct arena *arena, struct vault *vault,
                               const struct aliases *aliases);
