/* What is wrong with a vault's stamps, tombstones and ledgers. The index must be fresh. */
#pragma once

#include "change/change.h"

struct problem {
    const char *path;
    size_t line;
    const char *rule; /* a fixed name for its kind */
    const char *message;
    bool fixable;
};

struct problems {
    ARRAY_OF(struct problem);
};

/* By path and line. */
struct error *lint_vault(struct problems *out, struct arena *arena, struct vault *vault);
/* Mends the problems that are `fixable`, in one commit. */
struct error *change_fix(struct receipt *out, struct arena *arena, struct vault *vault,
                         bool dry_run);
