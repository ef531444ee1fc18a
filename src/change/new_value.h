/* Correcting a claim without a model, when its check finds a new value. */
#pragma once

#include "change/check.h"

/* The claim's sentence with the new value. NULL unless it is a fact, its check failed with a value,
 * and check/correction.h allows it. */
const char *new_value_wording(struct arena *arena, const struct measurement *measurement);

/* One commit for one measurement. With `may_correct`, and where there is such a sentence, it
 * supersedes the claim, measured and with its check updated; `replacement` is then set. Otherwise
 * the outcome is recorded as `doxa check` would. `measurement->memory` is brought up to date. */
struct error *change_settle_measurement(struct receipt *out, const struct memory **replacement,
                                        struct arena *arena, struct vault *vault,
                                        struct measurement *measurement, const struct roots *roots,
                                        bool may_correct, bool dry_run);
