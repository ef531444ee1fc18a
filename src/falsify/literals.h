/* What code alone can say of whether quotes bear out a claim. */
#pragma once

#include "falsify/verdict.h"

/* The first number or code span of the claim that stands in no quote (a code span may also name
 * the cited file), "any text" if nothing is quoted, or else NULL. */
const char *literals_lacking(struct arena *arena, const char *claim,
                             const struct citations *citations);
