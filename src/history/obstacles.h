/* Within history/: the states of a repository in which a write would do harm. Each function returns
 * an error that names the way out, or NULL if nothing is in the way. */
#pragma once

#include "history/commit.h"

/* A merge, rebase, cherry-pick, revert or bisect that has not been finished. */
struct error *obstacle_in_progress(git_repository *repository);
/* A sparse checkout that leaves out part of the vault. */
struct error *obstacle_sparse_checkout(const struct commit_plan *plan);
/* A conflict in one of the files that the journal names. */
struct error *obstacle_conflicts(const struct commit_plan *plan);

/* Returns why the files may be written but no commit should be made now, or NULL. */
const char *obstacle_to_committing(const struct commit_plan *plan);
