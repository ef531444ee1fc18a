/* The ledger's copy of a stamp. An agent or an editor that writes a note again from an old copy
 * strips its stamps, or sets them back. That is not a decision, so the ledger's copy stands in. */
#pragma once

#include "belief/ledger.h"

/* Returns the fields to add to the entry that goes with a new stamp: those of `more`, and "keys",
 * which holds `stamp` with `changes` applied, but for what the entry says anyway. Any of the three
 * may be NULL. */
json_t *stamp_copy_fields(struct arena *arena, const json_t *stamp, const json_t *changes,
                          const json_t *more);

/* Returns the stamp that a memory should have, given the one `written` in its note (NULL for none)
 * and its ledger. That is `written` itself, unless it is missing or is an earlier version. */
json_t *stamp_copy_restore(struct arena *arena, json_t *written, const struct ledger *ledger,
                           const char *text_hash);
