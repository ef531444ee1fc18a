/* How far the source that claims speak of has moved since they were written, or last looked into.
 */
#pragma once

#include "memory/memory.h"
#include "query/drift_signs.h"
#include "vault/roots.h"

/* Returns a drift for each of the memories, in `arena`. It is all zeros for one that is not a
 * claim, was written or looked into today, or has no root in a git repository.
 *
 * Finding them reads the root's history with the git program, so they are kept beside the saved
 * anchors until the next audit, or for a day at most. */
struct drift *drift_of_memories(struct arena *arena, struct vault *vault, const struct roots *roots,
                                const struct memories *memories);
