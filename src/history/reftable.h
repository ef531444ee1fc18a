/* Within history/: repositories whose references are in a reftable, which libgit2 cannot read. */
#pragma once

#include "history/repository.h"

/* If the repository has a reftable, libgit2 from now on has the git program look up its references
 * and move its branches. It can do nothing else with them. */
struct error *reftable_attach(struct arena *arena, git_repository *repository);
