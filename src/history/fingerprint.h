/* A commit of doxa's says in a trailer which lines it added and removed. The trailer outlives an
 * amend or a squash, and then shows that the commit has come to hold other work too. */
#pragma once

#include "history/journal.h"
#include "history/repository.h"

#define TRAILER_PATCH "Doxa-Patch: "
/* The value for a commit that held hand edits from the start. */
#define PATCH_MIXED "mixed"

/* Returns the trailer's value for these writes: their number, and a hash of the changed lines. It
 * stays the same when the change is rebased, since paths, context and blank lines are left out. */
const char *fingerprint_of(struct arena *arena, const struct file_write *writes, size_t count);
/* Fails, and says why, unless a commit that bears doxa's trailer holds just what doxa wrote.
 * `writes` are what it changes in the vault. */
struct error *fingerprint_check(struct arena *arena, const git_commit *commit,
                                const struct file_write *writes, size_t count);
