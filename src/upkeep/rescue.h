/* Within upkeep/: putting back the claims that a rewrite from an old copy has dropped. */
#pragma once

#include "change/bury.h"
#include "index/lookup.h"

/* Gives the claim a note of its own, under `context` as its heading ("" for none). It keeps its id,
 * stamp and ledger, if it had any. `out` is NULL if no such note can be written. */
struct error *rescue_into_own_note(struct memory **out, struct change *change,
                                   const struct lost_claim *lost, const char *context);

/* For a note that was written from a copy made before the moment `copied_before`: puts back each
 * claim that it gained after that copy, and so cannot have been deleted on purpose. Claims whose id
 * is in `rescued` are passed over, and the ids of the others are added to it. */
struct error *rescue_dropped_claims(struct map *rescued, struct change *change, const char *path,
                                    int64_t copied_before);

/* Together, these two are a sign of an old copy. The first is whether the claim is gone, though
 * doxa added it with a measurement or a check, and nothing disputes it. */
bool rescue_is_valuable_loss(struct change *change, const struct ledger_location *location);
/* The second is whether its note has new lines, and all of them are about something else. */
bool rescue_gave_way_to_other_news(int64_t *added_at, struct change *change, const char *id);
