/* Bringing in another tool's memories, as often as you like. See doxa-import(1). */
#pragma once

#include "change/add.h"
#include "ingest/listing.h"

struct left_out {
    const char *where, *reason;
};

struct import_item {
    struct addition addition;
    int64_t changed;
    bool has_identity;
};

struct import {
    ARRAY_OF(struct import_item);
    struct {
        ARRAY_OF(struct left_out);
    } refused;           /* credentials, and what is too long */
    bool lists_memories; /* in the receipt, for which each new note must be read again */

    /* Set by change_import. */
    struct additions added;
    size_t replaced, known, buried;
};

struct import_options {
    const json_t *keys; /* for every claim */
    int64_t saved;      /* the moment that stands in where an item gives none */
    bool force;         /* accepts text that looks like a credential */
};

/* Adds a listing's items to an import that starts as all zeros. */
struct error *import_take(struct import *import, struct arena *arena, const struct vault *vault,
                          const struct listing *listing, struct import_options options);
/* One commit, or none if nothing is new. */
struct error *change_import(struct receipt *out, struct arena *arena, struct vault *vault,
                            struct import *import, bool dry_run);
