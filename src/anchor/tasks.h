/* The make targets and package scripts that a build file defines. */
#pragma once

#include "anchor/reference.h"

/* What a file of that name defines. REFERENCE_PATH for any other file. */
enum reference_kind tasks_kind_of(const char *path);
/* Whether the file defines the task in so many words. */
bool tasks_define(enum reference_kind kind, struct span file, const char *name);
/* Whether running it could work all the same: through a pattern rule, a list of targets in a
 * variable, or a dependency's program. */
bool tasks_may_provide(enum reference_kind kind, struct span file, const char *name);
