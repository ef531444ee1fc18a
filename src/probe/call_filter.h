/* The system calls that a sandboxed command may not make. */
#pragma once

#include "base/error.h"

/* A descriptor to read the compiled filter from. Fails in a build without libseccomp, so that no
 * command runs there. */
struct error *call_filter_open(int *out, struct arena *arena);
