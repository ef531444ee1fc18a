/* Which paths git ignores. Commands that only read must start fast, so this reads git's own files
 * instead of loading libgit2 or running git. One thread at a time may use it. */
#pragma once

#include "base/text.h"

struct ignores;

/* For the paths under `top`, which is absolute. Outside a repository nothing is ignored, and nor is
 * `top` itself. Files are read when they are first needed, and only once. */
struct ignores *ignores_new(struct arena *arena, const char *top);
/* Whether a pattern covers the file or a folder above it, and git does not track it. */
bool ignores_file(struct ignores *ignores, const char *path);
/* The same for a folder, in which git must track nothing. */
bool ignores_folder(struct ignores *ignores, const char *path);
