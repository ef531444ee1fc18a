/* doxa's merge as a git merge driver. It is set up in this clone's own settings, which git never
 * shares, so nobody else needs doxa. */
#pragma once

#include "history/repository.h"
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
