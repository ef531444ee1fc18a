/* Recording what was edited by hand. */
#pragma once

#include "change/bury.h"

/* Commits edited notes as they stand, ties hand-written stamps to their words, enters those with an
 * id in their ledgers, with the checks that were run from an editor, and gives a tombstone, which
 * is reported, to each claim with an id that was deleted. It holds back a file with a new secret,
 * and fails if many files have vanished. `edited` may be NULL. */
struct error *record_hand_edits(struct strings *edited, struct change *change);

struct commit_request {
    const char *message; /* may be NULL */
    bool allows_secrets, allows_deletions;
    struct strings edited, held_back; /* set to the files that were committed, and that were not */
};

struct error *change_commit(struct receipt *out, struct arena *arena, struct vault *vault,
                            struct commit_request *request, bool dry_run);
