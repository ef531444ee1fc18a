/* Finding a vault's notes and ledgers on disk, without opening them. */
#pragma once

#include "vault/vault.h"

struct scanned_file {
    const char *path;
    uint64_t signature; /* differs whenever path, size, times or inode do */
    int64_t modified;   /* seconds */
    bool unsettled;     /* so new that it could change again and keep its signature */
};

struct scan {
    ARRAY_OF(struct scanned_file); /* in no order */
    uint64_t signature;            /* of all paths and their signatures */
};

/* A file reached by two names is listed once, under its own; `vault->aliases` keeps the other. */
struct error *vault_scan(struct scan *out, struct arena *arena, struct vault *vault);
