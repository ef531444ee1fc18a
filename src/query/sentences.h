/* Keeps the index of conflict candidates up to date with the notes. */
#pragma once

#include "index/candidates.h"
#include "memory/graph.h"
#include "memory/sentence.h"

/* Files the claims that have changed, and if that is done by `deadline` calls `then`, which may be
 * NULL. Both are tried again if the cache fails. The index must be fresh, and no change may have
 * written anything yet. */
struct error *sentences_prepare(struct vault *vault, int64_t deadline,
                                void (*then)(struct vault *vault, int64_t deadline));
bool sentences_are_filed(struct vault *vault);
/* How many claims sentences_prepare would have to read. */
size_t sentences_backlog(struct vault *vault);
