/* Ledgers only grow, so git's history shows any entry that one has lost or had changed. */
#pragma once

#include "change/change.h"

struct ledger_repair {
    const char *path;
    struct {
        ARRAY_OF(size_t);
    } damaged_lines;
    size_t lost;
    size_t returned;       /* purged entries that a merge has brought back */
    struct strings strays; /* copies under other names, with entries that it lacks */
    struct span mended;    /* its sound lines, then those that it lost */
};

struct ledger_repairs {
    ARRAY_OF(struct ledger_repair);
};

struct error *ledger_find_repairs(struct ledger_repairs *out, struct arena *arena,
                                  struct vault *vault);
struct error *ledger_repair_all(struct change *change);
