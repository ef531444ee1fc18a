/* The paths in git's index, read as gitformat-index(5) lays it out. */
#pragma once

#include "base/text.h"

/* In byte order. An index that is absent or damaged has none. */
struct strings tracked_paths(struct arena *arena, const char *git_folder);
/* Whether `paths` has that file, or for a folder anything within it. */
bool tracked_has(struct arena *arena, const struct strings *paths, const char *path,
                 bool is_folder);
