/* One memory's anchors, for `show` and `why`. */
#pragma once

#include "cli/output.h"

/* A line for each. */
void print_anchors(struct arena *arena, const struct memory *memory, const char *indent);
