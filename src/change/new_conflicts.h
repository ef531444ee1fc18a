/* The daily job's part in conflicts: each is recorded, and told of, once. */
#pragma once

#include "change/change.h"
#include "query/conflicts.h"

/* The conflicts that no run has told of, the certain ones first. Call it before the change starts,
 * with a fresh index. */
struct error *new_conflicts_find(struct conflicts *out, struct arena *arena, struct vault *vault);
/* Makes rivals of the certain ones, and notes all of them as told in the vault's ledger, so that no
 * clone tells of them again. It writes nothing if there are none. */
struct error *new_conflicts_record(struct change *change, const struct conflicts *conflicts);
