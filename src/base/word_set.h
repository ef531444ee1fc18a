/* Sets of words, for telling how alike two texts are. A set is in byte order, without repeats. */
#pragma once

#include "base/text.h"

/* The words of a text, in lower case. */
struct strings word_set_of(struct arena *arena, const char *text);
/* How many words the two sets have in common. */
size_t word_set_shared(const struct strings *a, const struct strings *b);
