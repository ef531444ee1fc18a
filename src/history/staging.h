/* Within history/: git's index, held under git's own lock while a change is written. */
#pragma once

#include "history/index_file.h"
#include "history/stored.h"
#include "vault/vault.h"

#include <sys/stat.h>

struct staging {
    struct index_file *index; /* NULL if only git can read it: split, sparse, or with no checksum */
    git_index *excerpt;       /* what libgit2 sees of it: the files of attributes */
    const char *work_tree, *folder, *path, *lock, *draft, *draft_lock, *token;
    bool locked;
};

/* Takes git's lock on the index, waiting a few seconds for a git that has it, and reads the index.
 * The caller must hold doxa's own lock. See repository_use_whole_index for what libgit2 then sees.
 */
struct error *staging_open(struct staging *out, struct arena *arena, const struct vault *vault,
                           git_repository *repository);

/* Those down to staging_unlock need `index`. */
/* Returns what is staged at the path. It has no mode if nothing is, or there is a conflict. */
struct stored_file staging_version(const struct staging *staging, const char *path);
bool staging_has_conflict(const struct staging *staging, const char *path);
/* Stages a version in memory. One without a mode is a removal. */
struct error *staging_set(struct staging *staging, const char *path, struct stored_file version);
/* Records the `status` of a file that holds just what is staged, so that git need not read it. */
void staging_note_status(struct staging *staging, const char *path, const struct stat *status);
/* Replaces git's index with the one in memory, durably. */
struct error *staging_save(struct staging *staging);
/* The same in two steps. Between them the caller syncs `draft`. */
struct error *staging_write_draft(struct staging *staging);
struct error *staging_publish(struct staging *staging);

void staging_unlock(struct staging *staging);
/* Removes git's lock if a doxa that died left it. The caller holds doxa's own. */
void staging_clear_own_lock(struct arena *arena, const struct vault *vault);
