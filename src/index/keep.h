/* Within index/: what a server keeps from one request to the next. See resident.h. */
#pragma once

#include "index/db.h"
#include "vault/tracker.h"

struct index_keep {
    struct tracker *tracker;
    struct db private; /* the last request's copy in memory, if it could not use the one on disk */
};
