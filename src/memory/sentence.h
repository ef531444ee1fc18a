/* A memory in the form that the conflict rules take. */
#pragma once

#include "conflict/parsed_sentence.h"
#include "memory/memory.h"

/* Whether it is a claim that can clash or be echoed at all. */
bool memory_takes_part(const struct memory *memory);
/* Only for a memory that takes part, and has its loaded note. The result borrows from the memory.
 */
struct sentence memory_sentence(struct arena *arena, struct vault *vault,
                                const struct memory *memory);
