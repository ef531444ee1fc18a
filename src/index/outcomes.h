/* What each ledger means for other memories: how its sources fared, and what its entries cite. */
#pragma once

#include "belief/sources.h"
#include "index/db.h"

void outcomes_store(struct db *db, struct arena *arena, int64_t file, const char *id,
                    const struct ledger *ledger);
/* Adds them all to the groups' records. */
void outcomes_load(struct sources *sources, struct arena *arena, struct db *db);
/* The ids of the memories on which more than one voice has spoken. */
struct strings outcomes_ledgers(struct arena *arena, struct db *db);
/* The ids of the memories that have `target` as a premise's id, or as their evidence. */
struct strings outcomes_citing(struct arena *arena, struct db *db, const char *target);
