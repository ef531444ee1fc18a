/* Choosing the claims that one trial takes together. */
#pragma once

#include "memory/memory.h"

/* Whether one trial can take both: they are tested in the same root. */
bool claim_group_may_join(const struct memory *first, const struct memory *other);
/* Takes the first of the `waiting` claims, which are in the order of the queue, and up to `most` in
 * all of those that may join it: its note's before others, and its section's before its note's,
 * but none from far down the queue while nearer ones wait. Returns their places in `waiting`, in
 * the order of notes and lines. `count` is set to how many there are. */
size_t *claim_group_choose(size_t *count, struct arena *arena, const struct memories *waiting,
                           size_t most);
