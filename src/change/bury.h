/* Tombstones: a wrong belief stays, marked dead and linked to its successor. */
#pragma once

#include "change/new_claim.h"

/* With neither `new_claim` nor `by`, the memory is retracted. */
struct burial {
    const struct new_claim
        *new_claim;     /* its replacement; class, kind, scope and the like carry over */
    struct memory *by;  /* or a memory that exists already */
    const char *reason; /* may be NULL */
    bool whole_note;    /* the note was named, so its code and tasks die with its one claim */
    bool refines;       /* a sharper wording, not a correction */
    const struct new_evidence *refutation; /* what showed it false, for its ledger; may be NULL */
    const json_t *more;                    /* further fields of the entry that records its death */
};

/* `dead` is stale afterwards. `replacement` is NULL for a retraction. */
struct error *bury(struct memory **tombstone, struct memory **replacement, struct change *change,
                   struct memory *dead, const struct burial *burial);

/* For the note that `dead` has just been taken out of: its frontmatter must not pass to new words,
 * and must go on covering the other claims. */
void bury_mend_frontmatter(struct note *note, struct arena *arena, const struct memory *dead);

/* Words that are in no note any more. */
struct lost_claim {
    const char *id, *text, *path;
    const json_t *keys; /* its last stamp; may be NULL */
};

struct error *bury_lost(struct change *change, const struct lost_claim *lost, const char *reason);

struct bury_request {
    const char *ref, *by;        /* `by` may be NULL */
    struct new_claim *new_claim; /* may be NULL */
    const char *reason;
    bool refines;
};

/* The receipt has the tombstone, then the replacement if there is one. */
struct error *change_bury(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct bury_request *request, bool dry_run);
