/* Hearsay: text that only tells of the code. It serves a claim about that very text, and no other.
 * Pure. `claim` may be NULL throughout. */
#pragma once

#include "base/text.h"

/* What the file is, such as "documentation (README.md)", if it is hearsay for the claim. Else NULL.
 */
const char *hearsay_of_file(struct arena *arena, const char *path, const char *claim);
/* The same for a line of live source that is help text or a message for people. It is none if
 * `pinned`, the words that the evidence vouches for, all stand in the code beside that text. NULL
 * stands for the whole line. */
const char *hearsay_of_line(struct arena *arena, const char *path, const char *line,
                            const char *pinned, const char *claim);
/* The same for a command that only prints its help. */
const char *hearsay_of_command(struct arena *arena, const struct strings *words, const char *claim);
/* Whether the claim speaks of comments, so that they are primary evidence for it. */
bool hearsay_allows_comments(struct arena *arena, const char *claim);
