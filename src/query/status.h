/* A vault's health at a glance. The index must be fresh. */
#pragma once

#include "query/memory.h"
#include "vault/roots.h"

/* Counts of live claims, by what they count as today, and of what needs attention. */
struct status {
    size_t notes, claims, tombstones, unreadable;
    size_t measured, witnessed, claimed, inferred, unstamped;
    size_t stale, disputed, due, checks;
};

struct error *query_status(struct status *out, struct arena *arena, struct vault *vault,
                           const struct roots *roots);
json_t *status_json(struct arena *arena, const struct status *status);
