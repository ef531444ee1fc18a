/* Whether each memory index, a MEMORY.md, still does its job: an agent sees only its first part,
 * and finds the other notes only through it. The search index must be fresh. */
#pragma once

#include "vault/vault.h"

struct index_problem {
    const char *path;
    size_t line;
    const char *rule; /* "index-too-long", "index-dead-link" or "index-leaves-out" */
    const char *message;
};

struct index_problems {
    ARRAY_OF(struct index_problem);
};

struct error *query_index_health(struct index_problems *out, struct arena *arena,
                                 struct vault *vault);
/* The first line of the note at `path` that its agent does not load; SIZE_MAX if it loads them all,
 * or if the note is no memory index. `text` is the note's. */
size_t memory_index_cutoff(struct arena *arena, const struct vault *vault, const char *path,
                           struct span text);
