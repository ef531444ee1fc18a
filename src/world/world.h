/* The world: the files of the roots, without the vault's own notes and without git's files. */
#pragma once

#include "base/file.h"
#include "vault/roots.h"
#include "vault/vault.h"

/* The largest file that is read, and the longest that one look at the world may take. */
enum { WORLD_FILE_LIMIT = 64 * MIB, WORLD_TIME_LIMIT_MS = 10000 };

/* One thread at a time may use it. `vault` and `roots` must outlive `arena`. */
struct world {
    struct arena *arena;
    struct vault *vault; /* whose notes are hidden; may be NULL */
    const struct roots *roots;
    int64_t now;
    const char *preferred_root; /* for requests that name no root; NULL for the default one */
    struct note_files *notes;   /* scanned when first needed */
    struct map sources;         /* a root's name to the places of its source files, once listed */
};
