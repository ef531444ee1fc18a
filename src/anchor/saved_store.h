/* Within anchor/: what the reading and the writing of saved anchors share. */
#pragma once

#include "anchor/saved.h"
#include "index/db.h"

struct saved_anchors {
    struct arena *arena;
    const char *file;
    int64_t now;
    struct db db;
    bool is_open, is_writable;
    bool is_absent;
    /* What has been read since the last write, by the vault's paths. */
    struct map notes;
    struct map *mattering; /* NULL until it is needed */
};

/* For reading. NULL if nothing has been saved. */
struct db *saved_db(struct saved_anchors *saved);
/* The JSON that a query gives for the note. NULL if it has no row. */
json_t *saved_column(struct arena *arena, struct saved_anchors *saved, const char *absolute,
                     const char *query);

#define SAVED_ABOUT "SELECT about FROM notes WHERE path = ?"

/* The key of every line that stands in no claim. */
#define SAVED_NO_CLAIM "-"
/* Differs with a claim's words, and with the context that its anchors were read in. */
const char *saved_claim_key(struct arena *arena, const struct claim *claim);
/* Differs whenever the file or folder has changed. With `started`, it is one that no file has if
 * the file changed at about that time or later. */
json_int_t saved_signature(const char *absolute, const struct timespec *started);
