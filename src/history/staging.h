/* Within history/: git's index, held under git's own lock while a change is written. */
#pragma once

#include "history/repository.h"
#include "vault/vault.h"

#include <sys/stat.h>

struct staging {
    git_index *index; /* NULL if libgit2 cannot read it: it is split, sparse or has no checksum */
    const char *folder, *path, *lock, *draft, *draft_lock, *token;
    bool locked;
};

/* Takes git's lock on the index, waiting a few seconds for a git that has it, and reads the index.
 * The caller must hold doxa's own lock. */
struct error *staging_open(struct staging *out, struct arena *arena, const struct vault *vault,
                           git_repository *repository);
/* Stages a blob, or for NULL a removal. `status` is of a file that holds just that; it may be NULL.
 */
struct error *staging_set(struct staging *staging, const char *path, const git_oid *blob,
                          git_filemode_t mode, const struct stat *status);
/* Replaces git's index with the one in memory, durably. */
struct error *staging_save(struct staging *staging);
void staging_unlock(struct staging *staging);
/* Removes git's lock if a doxa that died left it. The caller holds doxa's own. */
void staging_clear_own_lock(struct arena *arena, const struct vault *vault);
