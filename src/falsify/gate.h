/* The gate: the code that decides what a verdict has earned, whatever the model meant. Each verdict
 * passes it alone, also where second opinions are asked together. */
#pragma once

#include "falsify/trial.h"

/* Holds `trial->verdict` to the rules that need no model. Returns an objection, in words for a
 * model; or else NULL, and the trial is decided or awaits its second opinion. On the last try a
 * faulty check is dropped rather than objected to. */
const char *gate_examine(struct trial *trial);
/* Asks for the second opinions that any of the trials await, and decides them or refuses their
 * verdicts. After an error, which is the model's, they still await them. */
struct error *gate_consult(const struct trials *trials);
/* Turns the gated verdict on a rewording into a verdict on the original claim. */
struct error *gate_judge_rewording(struct trial *trial);

/* The rest is for the files that implement this one. */

/* Each says what is wrong, in words for a model, or gives NULL. The first fills in the citations,
 * and must have passed before the second is called. */
const char *gate_citations_fault(struct trial *trial, struct verdict *verdict);
const char *gate_check_fault(struct trial *trial, struct verdict *verdict);
/* Sets the effect of a survival that has passed both, in a trial without a model. */
void gate_judge_alone(struct trial *trial, struct verdict *verdict);
/* The same for a refutation. */
void gate_judge_correction_alone(struct trial *trial);
/* Lets the verdict do no more than dispute the claim, and says why. */
void gate_only_dispute(struct trial *trial, const char *why);
/* Whether it is a refutation that would bury parts of the claim which nobody has called false. */
bool gate_drops_true_parts(const struct trial *trial);
