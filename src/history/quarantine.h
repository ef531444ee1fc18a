/* Within history/: new objects wait in a folder of their own until their bytes are on disk. Git
 * trusts an object by its name, so one that a power cut left empty would never be written again. */
#pragma once

#include "history/repository.h"

struct quarantine {
    struct arena *arena;
    git_repository *repository;
    git_odb *usual;
};

/* What libgit2 writes from now on is held back. The caller holds doxa's lock. */
struct error *quarantine_begin(struct quarantine *out, struct arena *arena,
                               git_repository *repository);
/* Makes the objects part of the repository, durably; or after a `failure`, which it returns, drops
 * them. */
struct error *quarantine_end(struct quarantine *quarantine, struct error *failure);
/* Drops those that a crash left. */
void quarantine_clear(struct arena *arena, git_repository *repository);
