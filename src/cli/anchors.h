/* One memory's anchors, for `show` and `why`. */
#pragma once

#include "cli/output.h"

/* Binds the anchors of a load-bearing or recorded memory, if its note has changed since they were
 * saved, and reassesses it. A failure is only a warning. */
void bind_if_outdated(const struct call *call, struct memory *memory);
/* A line for each. */
void print_anchors(struct arena *arena, const struct memory *memory, const char *indent);
