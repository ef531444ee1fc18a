/* Within history/: finding the secrets that a transaction would put into git for the first time. */
#pragma once

#include "history/commit.h"
#include "history/leaks.h"

/* Returns the new secrets in a file as a person left it: in `bytes`, and in the version that they
 * have staged. One is not new if the last commit has it in this file or in one of the `others`, as
 * after a move. A file that git stores through a filter is left to the guard on pushing, which sees
 * whether that encrypts it. Paths are within the work tree. */
struct leaks screening_of_hand_edit(const struct commit_plan *plan, const char *path,
                                    struct span bytes, const struct strings *others);
/* Returns the secrets that the journal's writes hold, and none of their files held before. */
struct leaks screening_of_writes(const struct commit_plan *plan);
/* Whether any of these secrets would still be in a file after the journal's writes. */
bool screening_finds_kept(const struct commit_plan *plan, const struct leaks *leaks);
