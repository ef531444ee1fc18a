/* Known minds: the notes directly under `minds/`. The index must be fresh. */
#pragma once

#include "memory/memory.h"

struct mind {
    const char *name;  /* in lower case, as holders are */
    const char *title; /* as it is written */
    const char *path;
    struct strings aliases, relationships, interests, gaps;
};

struct minds {
    ARRAY_OF(struct mind);
};

/* Where new minds go. Each one's states go in a folder of its name, beside its note. */
char *minds_folder(struct arena *arena, const struct vault *vault);
struct error *query_minds(struct minds *out, struct arena *arena, const struct vault *vault);
/* The mind with that name or alias, in any case, or NULL. */
const struct mind *minds_find(struct arena *arena, const struct minds *minds, const char *name);
/* The name that holders use: a known mind's own, or else just this one in lower case. */
const char *minds_resolve(struct arena *arena, const struct minds *minds, const char *name);
json_t *mind_json(struct arena *arena, const struct mind *mind);
