#pragma once

#include "world/place.h"

/* The paths in the root that match as in a shell: `*` skips names that start with a dot, `**` is
 * any folders, `{a,b}` is either, and a final slash asks for folders. Refuses a pattern that
 * matches a note, since the count would be wrong with it or without it. */
struct error *glob_find(struct strings *out, struct arena *arena, struct world *world,
                        const struct root *root, const char *pattern);
/* The leading folders of a pattern that hold no wildcard. */
char *glob_base(struct arena *arena, const char *pattern);
