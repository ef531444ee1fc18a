/* What a memory was on a past day, as far as its ledger and the age of its words tell. */
#pragma once

#include "memory/loaded_note.h"

/* Puts `stamp` back as it was, and settles `unborn`. The ledger must have been cut at that day. */
void rewind_memory(struct memory *memory, struct arena *arena, int64_t day);
/* What vault_read_ledger gives on that day, from the whole ledger with that id. */
struct error *rewind_ledger(struct ledger *out, struct arena *arena, const struct vault *then,
                            const char *id, struct ledger whole);
