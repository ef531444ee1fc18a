/* How often words have been recalled lately. Kept in the cache; losing it loses only heat. */
#pragma once

#include "memory/memory.h"

/* Never fails and never waits: a count that cannot be written is dropped. */
void recall_note(struct arena *arena, const struct vault *vault, const struct memories *recalled);
/* Words to a double: their recalls, each worth half as much for every fortnight since. */
struct map recall_load(struct arena *arena, const struct vault *vault);
