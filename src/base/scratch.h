#pragma once

#include "base/error.h"

/* A new private folder, removed with all that it holds when `arena` is freed. Its path is short
 * enough to hold a socket. */
struct error *scratch_folder(const char **out, struct arena *arena);
