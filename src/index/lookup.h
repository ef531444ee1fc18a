/* Where things are, according to a fresh index. Check index_error after a run of lookups. */
#pragma once

#include "index/index.h"

/* A position that stands for a note's frontmatter, and an occurrence that stands for all of it. */
enum { WHOLE_NOTE = -1 };

struct indexed_note {
    const char *path;
    const char *problem; /* why it could not be read, or NULL */
    size_t claims;
    bool recorded; /* it has a stamp, or a ledger is about it */
    bool dead;
};

struct indexed_notes {
    ARRAY_OF(struct indexed_note);
};

/* In the order of their paths. */
struct indexed_notes index_notes(struct arena *arena, struct index *index);
bool index_has_note(struct index *index, const char *path);
/* The notes that a link to `name` could mean. */
struct strings index_notes_named(struct arena *arena, struct index *index, const char *name);
bool index_has_tombstone_named(struct index *index, const char *name);
/* The notes, tombstones among them, with a claim of these words. */
struct strings index_notes_with_text(struct arena *arena, struct index *index,
                                     const char *text_hash);
/* Differs whenever a note or a ledger has changed. */
uint64_t index_signature(struct index *index);
size_t index_inbound_links(struct index *index, const char *name);

struct claim_place {
    const char *path;
    int64_t position; /* among the note's claims, or WHOLE_NOTE */
};

struct claim_places {
    ARRAY_OF(struct claim_place);
};

/* The stamps that carry an id: the original, and then the first copy if there is any. */
struct claim_places index_stamps_with_id(struct arena *arena, struct index *index, const char *id);
/* A few of the ids that start with `prefix`, in stamps or in ledgers. */
struct strings index_ids(struct arena *arena, struct index *index, const char *prefix);

struct titled_id {
    const char *id, *title; /* its first claim, or else its note's path */
};

struct titled_ids {
    ARRAY_OF(struct titled_id);
};

struct titled_ids index_titled_ids(struct arena *arena, struct index *index, const char *prefix,
                                   size_t most);

/* Where a ledger last saw its memory. Among equal words in one note, `occurrence` says which. */
struct ledger_location {
    const char *id, *path, *text_hash;
    int64_t occurrence;
};

struct ledger_locations {
    ARRAY_OF(struct ledger_location);
};

/* The id of a live memory that no stamp carries, found by path and words, even after a move. */
const char *index_id_at_location(struct arena *arena, struct index *index,
                                 struct ledger_location place);
/* Makes index_id_at_location find a location that is not on disk yet. */
void index_expect_location(struct index *index, struct arena *arena,
                           struct ledger_location location);
/* The live memories that no stamp carries; for an id, just that one. */
struct ledger_locations index_unstamped_locations(struct arena *arena, struct index *index,
                                                  const char *id);

/* The ids of the live ledgers that are about all of the note at this path, whatever its words were.
 */
struct strings index_whole_note_ids(struct arena *arena, struct index *index, const char *path);
bool index_has_whole_note_ledgers(struct index *index);
/* The hashes of a note's blocks that stay one claim: see note_keep_whole. */
struct strings index_kept_blocks(struct arena *arena, struct index *index, const char *path);

/* Each claim's words in a note, to the moment (an int64_t) at which they were last changed. */
struct map index_ages(struct arena *arena, struct index *index, const char *path);

struct claim_age {
    int64_t passage;
    const char *path, *text_hash;
    int64_t since;
    bool found;
};

struct claim_ages {
    ARRAY_OF(struct claim_age);
};

/* The claims whose age still comes from their file's time, grouped by note. */
struct claim_ages index_undated(struct arena *arena, struct index *index);
/* Has the ages of these notes' claims looked for again. */
void index_doubt_ages(struct index *index, const struct strings *paths);
/* Keeps the ages that were found. */
void index_set_ages(struct index *index, const struct claim_ages *ages);
