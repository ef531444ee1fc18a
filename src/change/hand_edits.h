/* Recording what was edited by hand. */
#pragma once

#include "change/bury.h"

/* Commits edited notes as they stand, ties hand-written stamps to their words, and gives a
 * tombstone, which is reported, to each claim with an id that was deleted. `edited` may be NULL. */
struct error *record_hand_edits(struct strings *edited, struct change *change);

struct commit_request {
    const char *message; /* may be NULL */
    struct strings edited;
};

struct error *change_commit(struct receipt *out, struct arena *arena, struct vault *vault,
                            struct commit_request *request, bool dry_run);

struct lost_claims {
    ARRAY_OF(struct lost_claim);
};

/* The memories with an id in one version of a note. Bytes that are not text hold none. */
struct lost_claims claims_with_ids(struct arena *arena, const char *path, struct span bytes);
/* What a ledger knows of a memory's last words. `text` is NULL if it knows none. */
struct lost_claim claim_in_ledger(struct arena *arena, const char *id, const struct ledger *ledger);
