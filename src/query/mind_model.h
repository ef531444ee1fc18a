/* What is known of one mind. Names may be aliases. The index must be fresh. */
#pragma once

#include "query/conflicts.h"
#include "query/minds.h"

struct mind_request {
    const char *name;
    const char *about, *topic; /* either may be NULL */
};

struct mind_model {
    const char *name;
    const struct mind *known; /* NULL if it has no note */
    struct memories states;   /* the live ones, by level and then by confidence */
    struct conflicts contradictions;
};

/* ERROR_MISSING for a name that neither a note nor any state has. */
struct error *query_mind(struct mind_model *out, struct arena *arena, struct vault *vault,
                         const struct mind_request *request);

/* In each, `a` is what one mind thinks that another holds, and `b` is what that other holds. */
struct readings {
    struct conflicts mistaken, accurate;
};

/* With a name, only where that mind is the reader or the one who is read. */
struct error *query_misreadings(struct readings *out, struct arena *arena, struct vault *vault,
                                const char *name);

/* {"key", "value", "confidence", "dimension", "text", "id"} for a planner. */
json_t *state_condition(struct arena *arena, const struct memory *state);

struct mind_patterns {
    size_t beliefs, held, strengthened, contradicted, abandoned, events;
};

struct error *query_mind_patterns(struct mind_patterns *out, struct arena *arena,
                                  struct vault *vault, const char *name);

struct portrait {
    struct mind_model model;
    struct mind_patterns patterns;
};

struct portraits {
    ARRAY_OF(struct portrait);
};

/* Every mind that has a note or has held a state, by name. */
struct error *query_portraits(struct portraits *out, struct arena *arena, struct vault *vault);
