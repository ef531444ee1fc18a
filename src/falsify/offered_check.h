/* Measuring new words by a check that an agent offers with them. No model is asked. */
#pragma once

#include "change/new_claim.h"

#define NO_ROOT_ADVICE \
    "there is no folder that evidence may come from; the user can name one with " \
    "'doxa config --this-vault roots.NAME DIR'"

/* Runs the check, with the roots of the machine settings. If it passes, can fail, and fits the
 * words, their evidence becomes doxa's own measurement, and the check is left in the ledger.
 * Otherwise the words stay as they are, and a warning says why. It fails only if the check finds
 * another value than the words give. `keys` has the scope and holder that the words will have. */
struct error *measure_by_offered_check(struct new_claim *new_claim, struct arena *arena,
                                       struct vault *vault, json_t *check, const json_t *keys);
