/* The `file:` URIs by which editors and agents name folders and files. */
#pragma once

#include "base/arena.h"

/* The absolute path of a `file:` URI on this machine, or NULL for any other URI. */
char *uri_to_path(struct arena *arena, const char *uri);
