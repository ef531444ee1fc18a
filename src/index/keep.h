/* Within index/: what a server keeps from one request to the next. See resident.h. */
#pragma once

#include "index/outline.h"
#include "vault/tracker.h"

struct index_keep {
    struct tracker *tracker;
    struct db private; /* the last request's copy in memory, if it could not use the one on disk */

    struct arena *outline_arena; /* NULL before the first search */
    struct outline outline;

    struct arena *embeddings_arena; /* NULL until a model has been opened */
    struct embeddings *embeddings;
};
