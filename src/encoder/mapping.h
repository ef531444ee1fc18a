/* Large files that are read in place, and a checksum that keeps up with memory. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>

/* Read-only, until the arena is freed. Such a file must be replaced by renaming, never shortened.
 */
struct error *mapping_open(struct span *out, struct arena *arena, const char *path);
/* Notices damage, not tampering. */
uint64_t mapping_checksum(struct span bytes);
