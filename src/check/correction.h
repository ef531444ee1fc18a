/* Correcting a claim with no model, by putting a new value in the place of the old one. Pure. */
#pragma once

#include "check/fit.h"

/* Whether swapping a value could leave the sentence true and whole: it has one clause and at most
 * one number, and gives no order, reason, conclusion or comparison. */
bool correction_is_safe(struct arena *arena, const char *claim);

/* The claim with `now` in the place of `was->value`, written as the claim wrote the old value. NULL
 * unless the correction is safe, `was` fitted all of the claim, and `now` is a real new value: not
 * empty, zero, a placeholder, or the old one in another spelling. Call it only for a fact. */
const char *correction_of(struct arena *arena, const char *claim, const char *context,
                          const struct exhibit *was, const char *now);
