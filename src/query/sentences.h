/* Memories as the conflict rules take them, and keeping the index's index of candidates of them up
 * to date. */
#pragma once

#include "index/candidates.h"
#include "memory/graph.h"

/* Whether it is a claim that can clash or be echoed at all. */
bool memory_takes_part(const struct memory *memory);
struct sentence memory_sentence(struct arena *arena, struct vault *vault,
                                const struct memory *memory);
/* Brings the index of candidates level, and if that is done by `deadline` calls `then`, which may
 * be NULL. Both are tried again if the cache fails. The index must be fresh, and no change may have
 * written anything yet. */
struct error *sentences_prepare(struct vault *vault, int64_t deadline,
                                void (*then)(struct vault *vault, int64_t deadline));
bool sentences_are_filed(struct vault *vault);
/* How many claims sentences_prepare would have to read. */
size_t sentences_backlog(struct vault *vault);
