/* A vault's health at a glance. The index must be fresh. */
#pragma once

#include "memory/memory.h"
#include "query/index_health.h"
#include "vault/job.h"
#include "vault/roots.h"

/* Counts of live claims, by what they count as today, and of what needs attention. */
struct status {
    size_t notes, claims, tombstones, unreadable;
    size_t measured, witnessed, claimed, inferred, unstamped;
    size_t stale, disputed, due, checks;
    size_t failing; /* disputed by their own checks */
    struct index_problems index_problems;
    struct job_health health;
};

struct error *query_status(struct status *out, struct arena *arena, struct vault *vault,
                           const struct roots *roots);
bool status_has_overdue_job(const struct status *status);
json_t *status_json(struct arena *arena, const struct status *status);
