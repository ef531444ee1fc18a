/* Memories as the conflict rules take them, and keeping the index's filing of them up to date. */
#pragma once

#include "index/candidates.h"
#include "memory/graph.h"

/* Whether it is a claim that can clash or be echoed at all. */
bool memory_takes_part(const struct memory *memory);
struct saying memory_saying(struct arena *arena, struct vault *vault, const struct memory *memory);
/* Brings the filing level, and if that is done by `deadline` calls `then`, which may be NULL. Both
 * are tried again if the cache fails. The index must be fresh, and no change may have written
 * anything yet. */
struct error *sayings_prepare(struct vault *vault, int64_t deadline,
                              void (*then)(struct vault *vault, int64_t deadline));
bool sayings_are_filed(struct vault *vault);
/* How many claims sayings_prepare would have to read. */
size_t sayings_backlog(struct vault *vault);
