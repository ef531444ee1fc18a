/* Other tools' memories, read into claims that stand alone. Pure. See doxa-import(1). */
#pragma once

#include "base/json.h"

struct listed {
    const char *where; /* names it in messages */
    json_t *fields;    /* `text` and keys, as in a line of a batch */
    const char *time;  /* when the tool last changed it, as the tool wrote that; may be NULL */
    bool has_identity; /* its `evidence` stays the same when its words change */
};

struct listing {
    ARRAY_OF(struct listed);
    bool is_partial; /* it says that more pages follow */
};

/* The file of the reference MCP memory server, or a listing of mem0's, whichever `bytes` are. */
struct error *listing_read(struct listing *out, struct arena *arena, const char *name,
                           struct span bytes);
