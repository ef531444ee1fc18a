/* doxa's merge as a git merge driver. It is set up in this clone's own settings, which git never
 * shares, so nobody else needs doxa. */
#pragma once

#include "history/repository.h"
#include "merge/merge.h"
#include "vault/vault.h"

struct driver_setup {
    const char *path;       /* of git's attributes file */
    const char *attributes; /* the vault's lines in it */
};

/* Installs it, or takes it out and remembers not to offer it again. */
struct error *driver_set_up(struct driver_setup *out, struct arena *arena,
                            const struct vault *vault, bool install, bool dry_run);
/* Installs it or brings it up to date, unless the user took it out. A failure is a warning. */
void driver_offer(struct arena *arena, struct vault *vault, git_repository *repository);
/* The same for a vault in a clone that has no driver yet, since it never ran `init`. */
void driver_offer_to_clone(struct vault *vault);

/* What git hands to a driver. */
struct driver_files {
    const char *versions[VERSIONS]; /* the files that hold them */
    const char *path;               /* the merged file's own name, from `folder` */
    const char *folder;             /* NULL for the current one */
};

/* Writes the result over our version. `diff` is NULL unless it is a dry run. */
struct error *driver_merge(struct merge *out, const char **diff, struct arena *arena,
                           const struct driver_files *files, bool dry_run);
