/* The vault's claims in groups by subject, for a judge to read. The index must be fresh. */
#pragma once

#include "conflict/grouping.h"
#include "query/conflicts.h"

struct conflict_group {
    const char *id;                /* changes with any member's words or surroundings */
    struct memories members;       /* by path and line */
    struct suspect_pairs suspects; /* the possible conflicts among them */
};

struct conflict_groups {
    ARRAY_OF(struct conflict_group);
};

struct error *query_conflict_groups(struct conflict_groups *out, struct arena *arena,
                                    struct vault *vault);
/* {"groups": [[M, …], …]} */
json_t *conflict_groups_json(struct arena *arena, const struct conflict_groups *groups);
/* The members, numbered from 1, under their notes and contexts. */
const char *conflict_group_text(struct arena *arena, const struct conflict_group *group);
