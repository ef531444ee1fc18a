/* Correcting a claim without a model, when its check finds a new value. */
#pragma once

#include "change/check.h"

/* One commit for one measurement. With `may_correct`, and where a fact's check failed with a value
 * that check/correction.h accepts, it supersedes the claim, measured and with its check updated;
 * `replacement` is then set. Otherwise the outcome is recorded as `doxa check` would.
 * `measurement->memory` is brought up to date. */
struct error *change_settle_measurement(struct receipt *out, const struct memory **replacement,
                                        struct arena *arena, struct vault *vault,
                                        struct measurement *measurement, const struct roots *roots,
                                        bool may_correct, bool dry_run);
