/* What follows from a burial for the claims that said the same. */
#pragma once

#include "change/new_claim.h"
#include "memory/graph.h"

/* Corrects the index lines that lead to the dead claim's note, and that note's description, where
 * they repeat what was wrong. One that cannot be corrected word for word is disputed, and so falls
 * due. `dead` is the memory as it was before its burial. `successor` points to NULL after a
 * retraction, and is found again if its note is written. Not for a refinement. */
struct error *aftermath_correct_summaries(struct change *change, const struct memory *dead,
                                          struct memory **successor);

/* Whether a retraction rejects the words wherever they come back: see ENTRY_PINS. It does not where
 * a live claim has them already, since the user may only have taken out a copy. Call it once the
 * claim is buried. */
bool aftermath_pins_words(struct change *change, const struct memory *dead);

/* A refinement is the same sort of thing as what it sharpens. This gives its new words the old
 * ones' role and validity, and leaves a guess a guess. Call it before the user's own keys are set.
 */
void aftermath_inherit_refined(struct new_claim *refinement, const struct memory *vague);
/* Gives a claim that exists already the kind of the one that it refines, unless it has its own. */
struct error *aftermath_keep_kind(struct change *change, const struct memory *vague,
                                  struct memory *refinement);
