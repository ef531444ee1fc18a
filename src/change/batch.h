/* Adding many claims in one commit, with little memory for each. */
#pragma once

#include "change/change.h"

struct claim_batch {
    const char *name;       /* of the file, for messages */
    struct span bytes;      /* JSON Lines, each with a `text` and keys */
    const json_t *defaults; /* the keys that each line starts from */
    bool force;             /* as in struct new_claim */
    bool wants_json;        /* whether the result is to have `items` and `conflicts` */
};

struct batch_result {
    size_t added, confirmed; /* lines */
    size_t clashes;          /* pairs of claims */
    /* Formatted JSON, which takes far less room than its values: each line's memory as it finally
     * stands, and each clash. */
    struct strings items, conflicts;
};

/* All the lines are added, or none. The receipt names no memory. */
struct error *change_add_batch(struct receipt *out, struct batch_result *result,
                               struct arena *arena, struct vault *vault,
                               const struct claim_batch *batch, bool dry_run);
