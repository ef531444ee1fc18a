/* Dating each claim by the commit that last changed its own words. */
#pragma once

#include "vault/vault.h"

/* A commit that adds a whole note dates it no later than note_first_date does.
 * Dates the claims that the fresh index has no commit for yet. Uncommitted ones keep their file's
 * time, as do all claims where the history cannot be read. */
struct error *history_date_claims(struct vault *vault);
