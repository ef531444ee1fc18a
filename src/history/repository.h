/* Opening git repositories with libgit2, and its failures as errors. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <git2.h>

/* The work tree's repository at or above `path`, closed with `arena`. ERROR_MISSING if there is
 * none; any other error names what libgit2 cannot read about it. */
struct error *repository_open(git_repository **out, struct arena *arena, const char *path);

/* Needed only before using libgit2 without a repository. */
void repository_start_library(void);

/* libgit2's last message, after the given context. */
struct error *repository_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* During a write libgit2 sees only an excerpt of git's index, which is enough for attributes. Call
 * this before anything for which it needs the other entries: a status, or converting line ends. */
void repository_use_whole_index(git_repository *repository);

/* The work tree's absolute path, without a final slash. */
char *repository_folder(struct arena *arena, git_repository *repository);
/* Whether it has, or once had, a sparse checkout. */
bool repository_is_sparse(struct arena *arena, git_repository *repository);
/* One of git's settings. NULL, or false, if it is not set. */
char *repository_setting(struct arena *arena, git_repository *repository, const char *key);
bool repository_flag(git_repository *repository, const char *key);
/* The filter that may hide a file's words from the repository, or NULL. Use the name at once. */
const char *repository_hiding_filter(git_repository *repository, const char *path);
/* The checked-out branch, even before its first commit. NULL on a detached head. */
char *repository_branch(struct arena *arena, git_repository *repository);

/* These live as long as `arena`, which must not outlive the repository. */
/* NULL before the first commit. */
struct error *repository_head(git_commit **out, struct arena *arena, git_repository *repository);
struct error *repository_resolve(git_commit **out, struct arena *arena, git_repository *repository,
                                 const char *name);
/* The first parent. NULL for a root commit, and where a shallow clone ends. */
git_commit *repository_parent(struct arena *arena, const git_commit *commit);
/* NULL for a NULL commit. */
struct error *repository_tree(git_tree **out, struct arena *arena, const git_commit *commit);
/* The same for the commit that `name` resolves to. */
struct error *repository_tree_of(git_tree **out, struct arena *arena, git_repository *repository,
                                 const char *name);
/* A file as it is stored. No data if `tree` is NULL or has no such file. */
struct error *repository_read(struct span *out, struct arena *arena, const git_tree *tree,
                              const char *path);
struct error *repository_read_blob(struct span *out, struct arena *arena,
                                   git_repository *repository, const git_oid *id);
char *repository_format_id(struct arena *arena, const git_oid *id);
