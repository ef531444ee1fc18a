/* The citations of a trial beyond its first. The first is the measurement's `evidence`; the others
 * are kept in its entry as `also_cited`, so that each file that the verdict rested on is watched.
 */
#pragma once

#include "memory/memory.h"
#include "world/place.h"

/* Returns an item for `also_cited`: {"root", "path", "hash", "evidence"}, and "excerpt" if the
 * quote stands in the file's live text. NULL if `pointer` names no file. `root` and `quote` may be
 * NULL.
 */
json_t *also_cited_item(struct world *world, const char *root, const char *pointer,
                        const char *quote);

/* Whether one of the files has changed since the memory was measured. */
bool also_cited_changed(struct world *world, const struct memory *memory);

/* Returns what is gone of them, in words that follow "its evidence"; or NULL. A file that has
 * changed but still has the quoted words, however they are spaced or quoted, is no fault. */
const char *also_cited_fault(struct world *world, const struct memory *memory);
