/* The git program, for what libgit2 cannot do: filters, hooks, signing and newer index formats. */
#pragma once

#include "base/process.h"
#include "history/repository.h"

/* Runs in the work tree, whatever repository the environment names. A status other than 0 is an
 * error. `output` may be NULL. */
struct error *program_run(struct span *output, struct arena *arena, git_repository *repository,
                          struct process_request request);
/* Whether an external filter stands between the file and what git stores, as with git-crypt. */
bool program_filters(git_repository *repository, const char *path);
/* The paths in the work tree that differ from HEAD, or that git neither knows nor ignores. */
struct error *program_list_dirty(struct strings *out, struct arena *arena,
                                 git_repository *repository);
