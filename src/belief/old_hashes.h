/* Format 1 hashed a claim's words as they were typed, with their emphasis marks and escapes. Its
 * entries stay in a ledger for ever, so they are read under today's hash of the same words. */
#pragma once

#include "belief/ledger.h"

/* Sets `text_hash` of each such entry, from the text that the ledger holds. The JSON stays. */
void ledger_update_hashes(struct ledger *ledger, struct arena *arena);
/* Today's hash of the words that one of the ledger's entries names by `stored`; else `stored`. */
const char *ledger_update_hash(const struct ledger *ledger, const char *stored);
