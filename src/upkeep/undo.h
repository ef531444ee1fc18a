/* Taking a change back with a new commit. The ledger only grows, and what was added is retracted.
 */
#pragma once

#include "change/change.h"

struct undo_request {
    const char *commit; /* NULL for doxa's latest change that is neither undone nor an undo */
    const char *undone, *subject; /* set to the commit that was undone */
};

/* The receipt has the memories that were retracted. */
struct error *change_undo(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct undo_request *request, bool dry_run);
