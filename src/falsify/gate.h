/* The gate: the code that decides what a verdict has earned, whatever the model meant. */
#pragma once

#include "falsify/trial.h"

/* Sets the verdict's effect, or else `objection`, in words for a model. On the last try a faulty
 * check is dropped rather than objected to. An error comes from the second opinion's model. */
struct error *gate_judge(const char **objection, struct trial *trial, struct verdict *verdict,
                         bool last_try);
/* Turns the gated verdict on a rewording into a verdict on the original claim. */
struct error *gate_judge_rewording(struct trial *trial, struct verdict *verdict);

/* The rest is for the files that implement this one. */

/* Each says what is wrong, in words for a model, or gives NULL. The first fills in the citations,
 * and must have passed before the second is called. */
const char *gate_citations_fault(struct trial *trial, struct verdict *verdict);
const char *gate_check_fault(struct trial *trial, struct verdict *verdict);
/* Sets the effect of a survival that has passed both, in a trial without a model. */
void gate_judge_alone(struct trial *trial, struct verdict *verdict);
