/* A memory's role, once those who know better than its grammar have had their say. */
#pragma once

#include "memory/memory.h"

/* From its stamp, else a model's triage, else a rule in the settings, else its claim. Its `stamp`
 * and `ledger` must be set. */
enum claim_role memory_role(const struct memory *memory);
