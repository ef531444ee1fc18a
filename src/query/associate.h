/* Causal hypotheses that the vault's events and observations suggest. The index must be fresh. */
#pragma once

#include "belief/association.h"
#include "memory/graph.h"

struct proposal {
    const char *id; /* the same for as long as its words are */
    struct association association;
    const char *explanations[EXPLANATION_COUNT];
    struct memories evidence;
};

struct proposals {
    ARRAY_OF(struct proposal);
};

/* Leaves out what has been admitted before, even if it is buried now, and what is forbidden. */
struct error *query_associate(struct proposals *out, struct note_cache *note_cache,
                              size_t least_days);
json_t *proposal_json(struct arena *arena, const struct proposal *proposal);
