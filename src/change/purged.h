/* What the vault's ledger records of past purges, so that erased words do not come back. */
#pragma once

#include "change/change.h"

/* Returns the purge entries in the text of a ledger. */
struct ledger purged_entries(struct arena *arena, struct span text);

/* Reads the purge entries of the vault's own ledger. */
struct error *purged_read(struct ledger *out, struct arena *arena, const struct vault *vault);

/* Returns the strings that those entries list under `key`. */
struct strings purged_list(struct arena *arena, const struct ledger *purges, const char *key);

/* Fails if `text` is the text of a claim that was purged. */
struct error *purged_refuse_text(struct change *change, const char *text);
