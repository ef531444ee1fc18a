/* Making a repository so that a crash leaves none, or one that is known to be unfinished. */
#pragma once

#include "history/repository.h"

/* `out` is closed with `arena`. The folder is made too, if need be. */
struct error *creation_begin(git_repository **out, struct arena *arena, const char *folder);
/* Whether doxa made the repository, and has yet to put the first notes in it. */
bool creation_is_unfinished(struct arena *arena, git_repository *repository);
void creation_finish(struct arena *arena, git_repository *repository);
