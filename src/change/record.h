/* Recording things about a memory: entries in its ledger, and its stamp. Each call takes a memory
 * found through the change, and brings it up to date in place. */
#pragma once

#include "change/change.h"
#include "vault/roots.h"

/* What someone said or saw. Strings may be NULL. */
struct new_evidence {
    const char *type; /* NULL is a confirmation, or for record_dispute a defeater */
    enum verified verified;
    const char *evidence, *excerpt, *reason;
    const char *source; /* NULL is whoever $DOXA_SOURCE names */
    const char *date;   /* when it was seen, as YYYY-MM-DD; NULL is today */
    bool witnessed;     /* doxa itself ran the probe, in `root`, perhaps on `host` only */
    const char *root, *host;
    const char *channel; /* CHANNEL_CHECK or CHANNEL_AUDIT: it replaces that channel's last word */
    const json_t *check; /* a check to leave in the ledger */
    const struct roots *roots; /* to remember the file that `evidence` points to */
    bool is_unwatched;         /* that file changes all the time, so its hash is not kept */
    const json_t *more;        /* further fields of the entry */
    bool lowers;               /* the stamp is set even if that weakens it */
};

/* Evidence for the words. The stamp follows, unless it already says something stronger. */
struct error *record_support(struct change *change, struct memory *memory,
                             const struct new_evidence *new_evidence);
/* Evidence against them. The memory is disputed, and its stamp says since when. */
struct error *record_dispute(struct change *change, struct memory *memory,
                             const struct new_evidence *new_evidence);
/* Cancels entries of the memory's ledger, by id. */
struct error *record_withdrawal(struct change *change, struct memory *memory,
                                const struct strings *entries, const char *reason);

/* Whether it comes from a file that git ignores, so that what was seen there is not to be kept. */
bool record_is_private(struct change *change, const struct new_evidence *new_evidence);

json_t *record_withdrawal_entry(struct arena *arena, const struct strings *entries,
                                const char *reason);

/* Any entry, leaving the note untouched. `fields` needs a `type`; id, words, path, source, time and
 * the resulting belief are added to it. The memory gets an id if it has none. */
struct error *record_entry(struct change *change, struct memory *memory, json_t *fields);
/* Sets keys of the memory's own stamp; null removes one. A first stamp also says what the memory
 * counted as until now. */
struct error *record_stamp(struct change *change, struct memory *memory, const json_t *changes);
/* Sets keys of a stamp that already stands in the note, and adds nothing else, not even an id. */
struct error *record_stamp_keys(struct change *change, struct memory *memory,
                                const json_t *changes);
/* Gives the memory an id that is on record, so that others can refer to it. */
struct error *record_adoption(struct change *change, struct memory *memory);
/* Gives the memory an id, if it has none. */
struct error *record_identity(struct change *change, struct memory *memory);

/* For change.c: the entry that holds a stamp which cannot stand in its note. */
struct error *record_stamp_in_ledger(struct change *change, struct memory *memory);
