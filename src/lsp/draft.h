/* A note as an editor holds it, and the edits that doxa can offer for it. No note or ledger is
 * written: the user saves the edit, and `doxa commit` records it. */
#pragma once

#include "change/check.h"
#include "note/splice.h"

struct draft {
    const char *path;
    struct span text; /* UTF-8, without a BOM */
};

/* The index must be fresh. The note cache keeps the notes as they are saved, this one too. */
struct error *draft_load(struct loaded_note **out, struct note_cache *note_cache,
                         struct draft draft);
/* The claim on the line of that offset; in the frontmatter, what that speaks for. May be NULL. */
struct memory *draft_memory_at(const struct loaded_note *loaded_note, size_t offset);
/* Why a stamp for the memory cannot be an edit to its note, or NULL. */
const char *draft_cannot_stamp(struct arena *arena, const struct memory *memory);
/* The evidence that a new measurement starts from: the last one's, or "" for the user to fill in.
 */
const char *draft_evidence(const struct memory *memory);

/* What `doxa stamp` would do to the memory at `offset`. An edit without text changes nothing. */
struct error *draft_stamp(struct splice *out, struct arena *arena, struct vault *vault,
                          struct draft draft, size_t offset, enum verified verified);

struct draft_recheck {
    struct check_result result;
    struct splice edit;
    bool waits; /* the outcome is new, and waits for `doxa commit` (see recheck.h) */
};

/* Runs the check of the memory at `offset`, and gives what `doxa check` would do to the note. */
struct error *draft_recheck(struct draft_recheck *out, struct arena *arena, struct vault *vault,
                            struct draft draft, size_t offset);
