/* A memory: a claim or a whole note, with what its stamp, its ledger and the clock make of it. */
#pragma once

#include "belief/attribution.h"
#include "note/note.h"
#include "vault/vault.h"

#define HOLDER_SELF "self"

/* Where a stamp stands, or would be written. */
enum stamp_place { STAMP_IN_FRONTMATTER, STAMP_IN_COMMENT, STAMP_IN_LEDGER };

struct loaded_note;
struct saved_claim;

/* A claim as assessed. Strings may be NULL, and days NO_DAY, unless it says otherwise. Whatever can
 * be read straight off these fields is a function below, and is not stored. */
struct memory {
    /* Where it stands. */
    const struct loaded_note *loaded_note; /* NULL if it came from the index: see passage.h */
    const struct rule *rule;               /* what the settings say of its note; never NULL */
    const struct claim *claim;             /* NULL for a whole note that is more than one claim */
    const char *id;                        /* NULL until something is recorded */
    const char *path, *text, *text_hash;   /* never NULL */
    size_t line;
    int64_t occurrence; /* among equal words in its note; WHOLE_NOTE without a claim */
    bool has_twins;     /* its note has the same words more than once */
    int64_t since;      /* the day on which its words were last changed; always set */
    bool unborn;        /* the vault is rewound to before it was written */

    /* What is on record about it. */
    enum stamp_place stamp_place;
    json_t *own_stamp;               /* the keys of its own stamp, or NULL */
    json_t *stamp;                   /* those, over what it takes from its note; never NULL */
    const struct memory *stamped_by; /* the note whose stamp speaks for it, or NULL */
    const char *copied_id; /* the id of a stamp that is only a copy, and so does not count */
    struct ledger ledger;
    bool text_changed; /* since the stamp was made */

    /* What sort of claim it is. memory_assess sets everything from here down. */
    enum claim_role role;
    const char *kind, *class_name; /* never NULL */
    json_t *scope;
    bool not_a_claim;
    bool is_state; /* its confidence is that a mind holds it now, not that it is true */

    /* How it is known. */
    const char *verified, *evidence; /* as the stamp says */
    int64_t verified_day;
    enum verified stated;               /* what the stamp was worth on its day */
    int64_t stated_day;                 /* always set */
    enum verified counts_as;            /* what it is worth now */
    const struct entry *measurement;    /* the entry behind a measured stamp, or NULL */
    bool witnessed;                     /* doxa itself made that measurement */
    json_t *check;                      /* or NULL; it is `unknown` while `text_changed` */
    const struct saved_claim *anchored; /* its anchors as of now; NULL if it has none */

    /* How far it is believed today. */
    bool dead;
    bool applies;          /* today lies within its validity */
    const json_t *dispute; /* the entry that still stands against it, or NULL */
    struct strings rivals; /* the ids of the live ones */
    struct belief belief;
    struct projection projection;
    struct attribution attribution; /* for a state */
};

struct memories {
    ARRAY_OF(const struct memory *);
};

/* Works out everything from `role` down. */
void memory_assess(struct memory *memory, struct arena *arena, struct vault *vault);
/* Works out `stamp` first, and then the same: for after `own_stamp` or the ledger has changed. The
 * memory must have its loaded note. */
void memory_reassess(struct memory *memory, struct arena *arena, struct vault *vault);

/* Who holds it: HOLDER_SELF, unless its stamp names another. */
const char *memory_holder(const struct memory *memory);
/* Whether it is to be measured every LOAD_BEARING_DAYS, whatever its class. */
bool memory_is_load_bearing(const struct memory *memory);
/* A tombstone's pointer to its successor; NULL if it is live, or was retracted. */
const char *memory_superseded_by(const struct memory *memory);
/* Whether a person wrote its check in the stamp, rather than a trial leaving it in the ledger. */
bool memory_check_is_written(const struct memory *memory);
/* The day on which its measurement is a half-life old; NO_DAY if it has none that ages. */
int64_t memory_stale_day(const struct memory *memory);
bool memory_is_stale(const struct memory *memory, int64_t today);
/* The day from which it needs another look; NO_DAY if age alone never makes it due. */
int64_t memory_due_day(const struct memory *memory);
/* The day of its `dispute`, or NO_DAY. */
int64_t memory_disputed_day(const struct memory *memory);

/* The day that an event says it happened on, by `valid_from` or its dated log's name; or NO_DAY. */
int64_t memory_happened_on(struct arena *arena, const struct memory *memory);
/* The minds of a stamp's `chain` in lower case, or else just its holder. */
struct strings keys_chain(struct arena *arena, const json_t *keys);
/* Whether they make a state: another mind's, a desire, an intention, or common ground. */
bool keys_make_state(struct arena *arena, const json_t *keys);
/* Equal for memories that can repeat or contradict each other: one chain's beliefs, or its desires,
 * and so on. NULL for what the agent itself holds true. */
const char *keys_mind(struct arena *arena, const json_t *keys);
/* Whether a hash that some entry stored, perhaps in format 1, is that of its present words. */
bool memory_has_hash(const struct memory *memory, const char *stored);
/* Its id, or else `path:line`. */
const char *memory_ref(struct arena *arena, const struct memory *memory);
/* Its claim's context; "" for a whole note. */
const char *memory_context(const struct memory *memory);
/* Its words as they should be shown to a reader who does not see the note: see claim_in_context. */
const char *memory_in_context(struct arena *arena, const struct memory *memory);
/* The `M` of doxa-vault(5). */
json_t *memory_json(struct arena *arena, const struct memory *memory);
json_t *memories_json(struct arena *arena, const struct memories *memories);
/* {"memory"}, and for a tombstone "live". `end` is the last of its chain of replacements. */
json_t *shown_json(struct arena *arena, const struct memory *memory, const struct memory *end);
