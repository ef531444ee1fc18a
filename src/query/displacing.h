/* Finding what displaces what among a few results, at a cost that every search can bear. */
#pragma once

#include "memory/displace.h"

/* Like displacements_find, but it reads as sentences only those that have a recorded rival, or that
 * share many words with one which they outrank or which outranks them. */
struct displacement *displacements_among(struct note_cache *note_cache,
                                         const struct memories *memories);
