/* A loaded note: one note, with the memories that stand in it. */
#pragma once

#include "memory/memory.h"

struct loaded_note {
    const char *path;
    struct span bytes; /* as they were read */
    struct note note;
    struct rule rule;
    struct {
        ARRAY_OF(struct memory);
    } claims;             /* one for each of the note's */
    struct memory *whole; /* in a note of one prose claim, usually that claim */
    bool is_set_aside;    /* all of it was stamped `not-a-claim` */
};

/* Reads the note as the open transaction would leave it. The index must be fresh. ERROR_MISSING
 * if there is no such file. */
struct error *load_note(struct loaded_note **out, struct arena *arena, struct vault *vault,
                        const char *path);

/* The same for bytes that an editor has not saved yet, which are borrowed. */
struct error *load_draft_note(struct loaded_note **out, struct arena *arena, struct vault *vault,
                              const char *path, struct span bytes);

/* The memory with that id, or NULL. */
struct memory *loaded_note_find_id(const struct loaded_note *loaded_note, const char *id);
/* The claim with the same words and line as `memory`, which came from elsewhere; or NULL. */
struct memory *loaded_note_find_same(const struct loaded_note *loaded_note,
                                     const struct memory *memory);
/* Whether the whole note is a memory apart from its claims: it has its own id, stamp or check. */
bool loaded_note_has_own_memory(const struct loaded_note *loaded_note);
