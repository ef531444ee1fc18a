/* Claims with an id that are no longer where they were: deleted, reworded, or put back. */
#pragma once

#include "change/bury.h"

#define DELETED_BY_HAND "deleted by hand"

/* First mends what record_rewrites does. Then a deleted claim gets a tombstone, which is reported,
 * and loses it if it is put back. One that was reworded while the ledger held its stamp keeps its
 * id. `edited` are the uncommitted notes. */
struct error *record_missing_claims(struct change *change, const struct strings *edited);
/* Only the last of those, as a change of its own, so that reworded claims keep their checks. It is
 * for code repositories, whose stamps are all in ledgers, and does nothing where doxa commits. */
struct error *change_follow_rewordings(struct arena *arena, struct vault *vault, bool dry_run);

struct lost_claims {
    ARRAY_OF(struct lost_claim);
};

/* What a ledger knows of a memory's last words. `text` is NULL if it knows none. */
struct lost_claim claim_in_ledger(struct arena *arena, const char *id, const struct ledger *ledger);
/* False for a claim that was only set aside or tried: it never had a stamp. */
bool ledger_has_stamp(const struct ledger *ledger);
