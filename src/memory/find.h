/* From a REF to a memory, and from a tombstone to what replaced it. The index must be fresh. */
#pragma once

#include "memory/loaded_note.h"

/* The notes that have been loaded, so that each is loaded once. A change has its own. */
struct note_cache {
    struct arena *arena;
    struct vault *vault;
    struct map loaded_notes;
    struct map chain_ends; /* see find_chain_end_cached */
};

/* As load_note. The note lasts as long as the cache's arena. */
struct error *note_cache_load(struct loaded_note **out, struct note_cache *note_cache,
                              const char *path);

/* An id or a unique prefix of one, a path, or `path:line`. ERROR_MISSING if nothing fits. */
struct error *find_ref(struct memory **out, struct note_cache *note_cache, const char *ref);
/* `out` is NULL if no memory has exactly this id. */
struct error *find_id(struct memory **out, struct note_cache *note_cache, const char *id);
/* The memory with its loaded note, which one from the index lacks. NULL if its note has just
 * changed, or cannot be read. */
const struct memory *find_in_note(struct note_cache *note_cache, const struct memory *memory);
/* The note that a typed path means, from the current folder or the vault's; or NULL. */
const char *find_note_path(struct arena *arena, const struct vault *vault, const char *typed);
/* Every claim with these words, tombstones included. */
struct error *find_by_text(struct memories *out, struct note_cache *note_cache, const char *text);

/* What directly replaced a memory; NULL if nothing did, or if it cannot be found. */
struct error *find_successor(struct memory **out, struct note_cache *note_cache,
                             const struct memory *memory);
/* The last memory in the chain of replacements, which is `memory` itself if it has none. */
struct error *find_chain_end(const struct memory **out, struct note_cache *note_cache,
                             const struct memory *memory);
/* The same, for a note cache through which nothing is written: each chain is walked once. */
struct error *find_chain_end_cached(const struct memory **out, struct note_cache *note_cache,
                                    const struct memory *memory);
/* What a value of `superseded_by` or `supersedes` in the note at `from` points to, or NULL. */
struct error *find_pointer(struct memory **out, struct note_cache *note_cache, const char *from,
                           const char *pointer);
