/* Within history/: finding the secrets that a transaction would put into git for the first time. */
#pragma once

#include "history/commit.h"
#include "history/leaks.h"

struct screening {
    bool allows_written, allows_edited; /* the user has asked for doxa's, or for their own */
    bool has_let_through;               /* and there were some */
};

/* A secret is not new if the last commit has it in the same file or in another of the transaction,
 * as after a move. Paths are within the work tree. */

/* Returns why a file that is adopted along with `others` may not be committed, or NULL. */
const char *screening_of_adopted(struct screening *screening, const struct commit_plan *plan,
                                 const char *path, const struct strings *others);
/* Fails if the journal's writes hold a secret that none of their files held before. */
struct error *screening_of_writes(struct screening *screening, const struct commit_plan *plan);
/* Fails if a hand edit to a file that is written has brought a secret in, unless the writes take it
 * out again. Then the plan is set to fold hand edits, so that git never stores it. */
struct error *screening_of_overwritten(struct screening *screening, struct commit_plan *plan);
