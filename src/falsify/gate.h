/* The gate: the code that decides what a verdict has earned, whatever the model meant. */
#pragma once

#include "falsify/trial.h"

/* Sets the verdict's effect, or else `objection`, in words for a model. On the last try a faulty
 * check is dropped rather than objected to. An error comes from the second opinion's model. */
struct error *gate_judge(const char **objection, struct trial *trial, struct verdict *verdict,
                         bool last_try);
/* Turns the gated verdict on a rewording into a verdict on the original claim. */
struct error *gate_judge_rewording(struct trial *trial, struct verdict *verdict);
