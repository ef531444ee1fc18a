/* Files as git stores them and as the work tree has them. Paths are within the work tree. */
#pragma once

#include "history/repository.h"

/* A mode of 0 is a file that does not exist. */
struct stored_file {
    git_oid id;
    git_filemode_t mode;
};

struct stored_change {
    const char *path;
    struct stored_file before, after;
};

struct stored_changes {
    ARRAY_OF(struct stored_change);
};

bool stored_equal(struct stored_file a, struct stored_file b);
bool stored_is_regular(struct stored_file file);
/* A NULL tree is an empty one. */
struct stored_file stored_find(const git_tree *tree, const char *path);
struct error *stored_compare(struct stored_changes *out, struct arena *arena,
                             git_repository *repository, git_tree *before, git_tree *after);

/* Through the external filter of `filtered_path`, unless that is NULL. Git fetches what a partial
 * clone has left behind. */
struct error *stored_read_blob(struct span *out, struct arena *arena, git_repository *repository,
                               const git_oid *id, const char *filtered_path);
/* What a checkout would write, after filters and line ends. No data if it does not exist. */
struct error *stored_read(struct span *out, struct arena *arena, git_repository *repository,
                          const char *path, struct stored_file file);
/* Stores bytes as `git add` would. */
struct error *stored_write(git_oid *out, struct arena *arena, git_repository *repository,
                           const char *path, struct span bytes);
