/* Links that lead to tombstones. The index must be fresh. */
#pragma once

#include "memory/find.h"
#include "note/link.h"

struct dead_link {
    struct note_link link;
    const struct memory *tombstone;
    const struct memory *live; /* the end of its chain, or NULL if that is dead too */
    bool is_record;            /* the note replaced it, or it was retracted from the note */
};

struct dead_links {
    ARRAY_OF(struct dead_link);
};

struct error *query_dead_links(struct dead_links *out, struct note_cache *note_cache,
                               const struct loaded_note *loaded_note);
/* The live end of a tombstone's chain, or NULL. */
struct error *find_live_end(const struct memory **out, struct note_cache *note_cache,
                            const struct memory *tombstone);
/* The target that leads from the note at `from` to the live memory, in the link's own style. NULL
 * if there is none. */
const char *dead_link_mended(struct note_cache *note_cache, const char *from,
                             const struct dead_link *dead);
