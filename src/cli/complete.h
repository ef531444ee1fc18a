/* What a shell may put at the cursor. The scripts in scripts/completions/ only pass it on. */
#pragma once

#include "cli/command.h"

/* `words` follow the program's name, and the last is the one being typed, which may be empty.
 * Prints `words`, `files` or `folders`, for what the shell should add of its own, and then a line
 * for each candidate: the word, a tab and what it means. */
void complete(struct arena *arena, const struct command *const *commands,
              const struct strings *words);
