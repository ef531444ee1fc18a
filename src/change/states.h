/* What is particular to writing a mind's states: their holders, their folder, and revision. */
#pragma once

#include "change/new_claim.h"
#include "query/conflicts.h"

/* Gives the keys a holder and a chain that agree, under the minds' own names, and a kind. */
struct error *state_name_holders(struct new_claim *new_claim, struct change *change);
/* The folder for a new memory with these keys, or NULL if it is no state. */
const char *state_folder(struct change *change, const json_t *keys);

/* What a mind has newly stated stands. Buries its certain conflicts, and as little as it takes of
 * what they follow from. */
struct error *state_revise(struct change *change, struct memory *stated,
                           const struct conflicts *clashes);
