/* How far each conversation has been read on this machine. It is kept in git's folder, where it
 * outlasts the cache, and holds none of the conversation's words. */
#pragma once

#include "ingest/records.h"
#include "vault/vault.h"

/* All zeros is the start. */
struct mark {
    int64_t end;            /* of the last turn that was read */
    struct position resume; /* some turns before it, for context */
};

struct bookmark {
    struct mark read, asked; /* by the patterns, and by a model */
};

/* Absolute: a file of ingest's own. */
const char *ingest_state_path(struct arena *arena, const struct vault *vault, const char *name);

/* A mark goes back to the start if the bytes before it have changed. */
struct bookmark bookmark_load(struct arena *arena, const struct vault *vault, const char *name,
                              struct records *records);
struct error *bookmark_save(struct arena *arena, const struct vault *vault, const char *name,
                            struct records *records, const struct bookmark *bookmark);
void bookmark_forget(struct arena *arena, const struct vault *vault, const char *name);

/* Whether a model has been called in the last `seconds`; and noting that one is called now. */
bool model_called_within(struct arena *arena, const struct vault *vault, int64_t seconds);
void model_note_call(struct arena *arena, const struct vault *vault);
