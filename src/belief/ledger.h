/* The ledger: a set of immutable entries, one JSON object on each line. See doxa-vault(5). */
#pragma once

#include "base/json.h"
#include "belief/model.h"

/* Evidence for the words. */
#define ENTRY_ASSERTION "assertion"
#define ENTRY_CONFIRMATION "confirmation"
#define ENTRY_REFINEMENT "refinement"
/* The same, for as long as each of its `premises` holds. An assertion may have them too. */
#define ENTRY_DERIVATION "derivation"
/* Evidence against them. */
#define ENTRY_DEFEATER "defeater"
/* The memory died; `by` is its successor, if it has one. */
#define ENTRY_RETRACTION "retraction"
/* Cancels the entries in `withdraws`. */
#define ENTRY_WITHDRAWAL "withdrawal"
/* Holds a `stamp` that cannot stand in its note. */
#define ENTRY_STAMP "stamp"
/* The words now stand at `path`, and no longer at `from`. */
#define ENTRY_MOVE "move"
/* The measurements of the words so far failed the test of fit, and count as claimed. So does a
 * stamp with no entry, if it is no later than `stamped` and has that `pointer`. */
#define ENTRY_DEMOTION "demotion"
/* Says whether the words are `not_a_claim`. */
#define ENTRY_TRIAGE "triage"

/* A `relation` with the memory `to`. Both ledgers have one, and it holds while both do. */
#define ENTRY_LINK "link"
/* A link to another explanation of the same thing. */
#define ENTRY_ALTERNATIVE "alternative"

/* In the vault's own ledger: a declared source, a version of a term, a standing correction, and
 * a pair of claims that does not conflict. */
#define ENTRY_SOURCE "source"
#define ENTRY_TERM "term"
#define ENTRY_CORRECTION "correction"
#define ENTRY_DISMISSAL "dismissal"

/* Voids the entries in `erases`, or with `all` every other entry of its ledger, even if a merge
 * brings their lines back. It cannot be withdrawn. */
#define ENTRY_PURGE "purge"

/* Within a channel, the latest outcome replaces the earlier ones. */
#define CHANNEL_CHECK "check"
#define CHANNEL_AUDIT "audit"

struct entry {
    json_t *json; /* the whole line */
    const char *id, *type;
    const char *text_hash; /* the version of the memory that it is about; may be NULL */
    const char *channel;   /* may be NULL */
    int64_t at;            /* when it was written */
    int64_t day;           /* when what it reports was seen */
    int64_t order;         /* after every entry that its writer knew of, whatever the clocks said */
    bool witnessed;        /* doxa itself ran the probe */
    bool withdrawn;
};

/* Oldest first, without repeats. All zeros is empty. */
struct ledger {
    ARRAY_OF(struct entry);
    struct {
        ARRAY_OF(size_t);
    } damaged_lines; /* unreadable, or no longer matching their id */
    struct {
        ARRAY_OF(struct entry);
    } later;         /* those that were left out as too late; never marked as withdrawn */
    size_t returned; /* entries that were left out because they had been purged */
};

/* The lines in plain UTF-8, however an editor saved them. A ledger is always written so, since git
 * merges it line by line. */
struct span ledger_decode(struct arena *arena, struct span bytes);
/* Entries written after `until` are left out. */
void ledger_parse(struct ledger *out, struct arena *arena, struct span text, int64_t until);
/* Gives `fields`, which must have a `type`, its time, order and id, and adds it. The entry that is
 * returned is valid until the next addition. */
const struct entry *ledger_add(struct ledger *ledger, struct arena *arena, json_t *fields,
                               int64_t now);

/* Whether its memory has been purged. */
bool ledger_is_purged(const struct ledger *ledger);
/* A ledger's text without the lines that its purge entries void. */
struct span ledger_without_purged(struct arena *arena, struct span text);

/* Whether it is of a type that speaks for its words, withdrawn or not. */
bool entry_supports(const struct entry *entry);
/* Whether it speaks for exactly these words, and is not withdrawn. */
bool entry_stands_for(const struct entry *entry, const char *text_hash);
/* How what it reports is known; claimed, if it does not say. */
enum verified entry_verified(const struct entry *entry);
/* Whether it is a measured stamp of exactly these words, through no channel, and still stands. */
bool entry_measures_words(const struct entry *entry, const char *text_hash);
/* The latest entry that is not withdrawn, of that type and about those words. NULL matches any. */
const struct entry *ledger_latest(const struct ledger *ledger, const char *type,
                                  const char *text_hash);
/* The same, for the latest that has `key`. */
const struct entry *ledger_latest_with(const struct ledger *ledger, const char *key,
                                       const char *text_hash);
