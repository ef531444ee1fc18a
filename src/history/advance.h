/* Within history/: planning the writes that bring the work tree up to a later commit. */
#pragma once

#include "history/commit.h"

/* Fills the journal with what differs between `plan->head` and `plan->tip`, and stages it in
 * memory. `edited` is set if it fails because a file differs from the last commit. */
struct error *advance_plan(bool *edited, struct commit_plan *plan);
/* Removes the folders that the journal's removals have left empty. */
void advance_prune(const struct commit_plan *plan);
