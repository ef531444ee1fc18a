/* Finding a vault's notes and ledgers on disk, without opening them. */
#pragma once

#include "base/parallel.h"
#include "vault/vault.h"

struct scanned_file {
    const char *path;
    uint64_t signature; /* differs whenever path, size, times or inode do */
    int64_t modified;   /* seconds */
    size_t size;
    bool unsettled; /* so new that it could change again and keep its signature */
    bool shared;    /* it has another name, through which it could be changed */
};

struct scan {
    ARRAY_OF(struct scanned_file); /* in no order */
    uint64_t signature;            /* of all paths and their signatures */
    struct strings folders;        /* those whose files were looked at */
    struct strings links;          /* the symbolic ones that are named like notes */
    struct strings imports;        /* the notes that are imported, and the agent files that do so */
};

/* Part of a vault. */
struct scan_request {
    struct strings files;   /* which need not exist */
    struct strings folders; /* with all that lies under them; "" is the vault's own */
    /* Called before each folder is read. It may be NULL. */
    void (*entering)(void *context, const char *folder);
    void *context;
};

/* A file reached by two names is listed once, under its own; `vault->aliases` keeps the other. */
struct error *vault_scan(struct scan *out, struct arena *arena, struct vault *vault);
/* The same, with `meanwhile` done on another thread, unless it is NULL. That job may use the vault
 * and its arena, but not its aliases, imports or ignores. */
struct error *vault_scan_beside(struct scan *out, struct arena *arena, struct vault *vault,
                                const struct side_job *meanwhile);
struct error *vault_scan_part(struct scan *out, struct arena *arena, struct vault *vault,
                              const struct scan_request *request);
/* Whether a scan that has read the folder's parent would go on into it. */
bool vault_scan_enters(struct arena *arena, const struct vault *vault, const char *folder);
/* Whether a scan leaves out a note because git ignores it. It keeps agent files, and what `include`
 * names. */
bool vault_scan_ignores(const struct vault *vault, const char *path);
