/* A sheet: one note, with the memories that stand in it. */
#pragma once

#include "memory/memory.h"

struct sheet {
    const char *path;
    struct span bytes; /* as they were read */
    struct note note;
    struct rule rule;
    struct {
        ARRAY_OF(struct memory);
    } claims;             /* one for each of the note's */
    struct memory *whole; /* in a note of one claim, usually that claim */
};

/* Reads the note as the open transaction would leave it. The index must be fresh. ERROR_MISSING
 * if there is no such file. */
struct error *sheet_load(struct sheet **out, struct arena *arena, struct vault *vault,
                         const char *path);

/* The same for bytes that an editor has not saved yet, which are borrowed. */
struct error *sheet_load_draft(struct sheet **out, struct arena *arena, struct vault *vault,
                               const char *path, struct span bytes);

/* The memory with that id, or NULL. */
struct memory *sheet_find_id(const struct sheet *sheet, const char *id);
/* Whether the whole note is a memory apart from its claims: it has its own id, stamp or check. */
bool sheet_has_own_memory(const struct sheet *sheet);
/* Works out `stamp` and all that follows from it, after `own` or the ledger has changed. */
void sheet_reassess(struct memory *memory, struct arena *arena, struct vault *vault);
