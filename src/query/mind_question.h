/* Questions about a person's mind, such as "What does Alice believe?". They share no words with
 * their answers, so no search finds those. The index must be fresh. */
#pragma once

#include "memory/memory.h"

/* The live states that the message asks for, the surest first; none for any other message. "I" is
 * `with`, the person spoken to, which may be NULL. "He" or "she" is whoever else the message names,
 * else `with`, else each of the first few people whom the vault knows. */
struct error *query_asked_states(struct memories *out, struct arena *arena, struct vault *vault,
                                 const char *message, const char *with);
