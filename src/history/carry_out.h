/* Within history/: the steps that take a planned change to the disk, in the order that makes it
 * whole or absent after a crash. See doxa-architecture(7). */
#pragma once

#include "history/commit.h"

/* Each is durable on return. After a failure the files are as they were, unless the error says that
 * the change stands. `raced` is set if the cause was that a file changed meanwhile. */

/* Writes the journal's files, and commits nothing. */
struct error *carry_out_writes(bool *raced, struct commit_plan *plan);
/* Commits hand edits to the journal's files, then writes and commits the files. */
struct error *carry_out_commit(bool *raced, struct commit_plan *plan);
/* Writes the files, and moves the branch to `tip`, a stored commit that holds them. */
struct error *carry_out_advance(bool *raced, struct commit_plan *plan);

/* Lets go of git's index. It may be called again. */
void carry_out_unlock_git(struct commit_plan *plan);
