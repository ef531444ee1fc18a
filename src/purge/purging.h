/* Within purge: one run of it, and its steps. */
#pragma once

#include "change/purged.h"
#include "purge/purge.h"
#include "purge/quotes.h"
#include "vault/scan.h"

#define PURGED_REASON "purged"

/* A note that was removed or renamed, and what stands for it now. */
struct moved_note {
    const char *from, *to;
    const char *name; /* what links call it, if that quotes the words; else NULL */
};

struct purging {
    struct change *change;
    struct arena *arena;
    struct vault *vault;
    struct purge_result *result;
    struct quotes *quotes;
    struct scan scan;
    struct strings wordings; /* hashes of the purged claims */
    struct map ids, trials;  /* those that go whole */
    struct map slugs;        /* the names that doxa would give a note of these words */
    struct map graves;  /* from those names to tombstones, for links to files that are long gone */
    struct map written; /* paths */
    struct {
        ARRAY_OF(struct moved_note);
    } moved;
    size_t other_notes; /* whose prose was changed */
};

/* Plans a write. A file that may not be written is passed over, and so is listed as left. */
struct error *purge_write(struct purging *purging, const char *path, struct span bytes);
/* The files under a folder of the vault, but for git's own, the cache, and links. */
struct strings purge_list_files(const struct purging *purging, const char *folder);

/* Takes a memory out of its note, or with `whole` removes the note, and leaves a bare tombstone. */
struct error *purge_memory(struct purging *purging, struct memory *memory, bool whole);
/* The same for a memory that is in no note any more. */
struct error *purge_ledger_of(struct purging *purging, const char *id);
bool purge_is_bare(const struct memory *memory);
/* Learns the words that are to go. */
void purge_note_claim(struct purging *purging, const char *text, enum quote_reach reach);
/* The same for a memory's earlier wordings, the speech that it came from, and its trials. */
void purge_note_ledger(struct purging *purging, const struct ledger *ledger);
const char *purge_grave_of(const struct purging *purging, const char *id);

/* Erases quotations from all other notes, and tells `quotes` of the prose that stays. */
struct error *purge_notes(struct purging *purging);
/* Whether a note's name was made from the words, or holds them. */
bool purge_name_quotes(const struct purging *purging, const char *path);

/* Whether a stamp's or an entry's key holds doxa's own ids, dates and states, rather than words. */
bool purge_spares_key(const char *key);
/* A copy without the quotations, or NULL if it has none. */
json_t *purge_json(const struct purging *purging, struct arena *arena, const json_t *value);
/* Ledgers and transcripts. If anything was erased, the vault's ledger records it. */
struct error *purge_records(struct purging *purging);

/* What this machine keeps beside the vault. It comes before the commit, after which nobody could
 * finish the job: the words would be unknown. */
struct error *purge_local_files(const struct purging *purging);
struct error *purge_cache(struct vault *vault);
void purge_list_left(const struct purging *purging);

/* Sets the result's `first_commit` and `commands`. */
struct error *purge_trace_history(const struct purging *purging);
/* Learns the words of other clones' purges, by the ids of their entries, from git's history. */
struct error *purge_recall_words(struct purging *purging, const struct strings *entries);
