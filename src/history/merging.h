/* Merging two lines of commits into a new commit, which no branch points to yet. */
#pragma once

#include "history/repository.h"
#include "merge/merge.h"
#include "vault/vault.h"

#define CHANGE_SYNC "sync"

struct merging {
    struct arena *arena; /* must not outlive the repository */
    struct vault *vault;
    git_repository *repository;
    enum merge_keep keep;

    struct strings clashes, remarks; /* each starts with a path */
    struct aliases aliases;
};

/* `path` is from the vault's folder. */
enum merge_kind merging_kind(struct arena *arena, const struct vault *vault, const char *path);

/* Commits are named by their ids. Without a common ancestor, every file counts as new on its side.
 * The tree is of no use if there are clashes. */
struct error *merging_make_tree(git_oid *out, struct merging *merging, const char *ours,
                                const char *theirs);
/* Signed, if git is set to sign and `may_sign`. */
struct error *merging_make_commit(git_oid *out, const struct merging *merging, const git_oid *tree,
                                  const char *const parents[2], const char *message, bool may_sign);

/* The latest commits that both descend from: usually one. */
struct error *merging_find_bases(struct strings *out, struct arena *arena,
                                 git_repository *repository, const char *a, const char *b);
