/* The live lines and descriptions that still say what a tombstone said. */
#pragma once

#include "index/keyword.h"
#include "memory/memory.h"

/* Refreshes the index first. The replacement itself is left out. */
struct error *query_repeats(struct passages *out, struct arena *arena, struct vault *vault,
                            const struct memory *tombstone, const struct memory *replacement);
