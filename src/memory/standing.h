/* What a memory is worth, in a few words, for people and for prompts. */
#pragma once

#include "memory/memory.h"

/* "today", "1 day ago", "40 days ago". */
const char *describe_age(struct arena *arena, int64_t day, int64_t today);
/* "measured 3 days ago, self-reported", or "bob's view of alice's desire, claimed 2 hours ago". */
const char *describe_standing(struct arena *arena, const struct vault *vault,
                              const struct memory *memory);
