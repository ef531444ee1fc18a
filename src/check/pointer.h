/* Holding a measurement against the file that its `evidence` points to. It only reads that file. */
#pragma once

#include "memory/cited.h"
#include "world/world.h"

/* What somebody says that they saw. */
struct pointer_claim {
    const char *text; /* of the claim */
    const char *evidence;
    const char *root;    /* for a pointer that names none; may be NULL */
    const char *excerpt; /* what was quoted from there; may be NULL */
    bool asks_only_hearsay;
    bool is_new; /* it is being written now, so its line must exist too */
};

/* Why the pointer cannot be what the claim was measured by, in words that follow "its evidence":
 * it does not resolve, is hearsay, or gives another value. NULL if nothing speaks against it, or it
 * points into no root here. */
const char *pointer_fault(struct arena *arena, struct world *world,
                          const struct pointer_claim *claim);
