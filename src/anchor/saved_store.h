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
    struct map notes; /* by absolute path: those that have been read since the last write */
};

/* For reading. NULL if nothing has been saved. */
struct db *saved_db(struct saved_anchors *saved);
/* A column of JSON in the note's row: "files" or "claims". NULL if it has no row. */
json_t *saved_column(struct arena *arena, struct saved_anchors *saved, const char *absolute,
                     const char *query);

#define SAVED_FILES "SELECT files FROM notes WHERE path = ?"
#define SAVED_CLAIMS "SELECT claims FROM notes WHERE path = ?"

/* Differs with a claim's words, and with the context that its anchors were read in. */
const char *saved_claim_key(struct arena *arena, const struct claim *claim);
/* Differs whenever the file or folder has changed. With `started`, it is one that no file has if
 * the file changed at about that time or later. */
json_int_t saved_signature(const char *absolute, const struct timespec *started);
