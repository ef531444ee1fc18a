/* Bringing what doxa has recorded up to date with notes that were moved by hand. */
#pragma once

#include "change/change.h"

/* The path by which its ledger still finds a memory that no stamp in its note names, if it has left
 * there; else NULL. A copy or a rewording would then take its id from it. */
const char *moved_from(struct note_cache *note_cache, const struct memory *memory);
/* A tombstone's replacement, if `superseded_by` or the visible link names a file that is gone. */
const struct memory *moved_successor(struct note_cache *note_cache, const struct memory *tombstone);

/* Tells each ledger where its memory now stands. */
struct error *record_moves(struct change *change);
/* Makes the tombstone at `path` name its replacement's present place. */
struct error *point_to_moved(struct change *change, const char *path);
