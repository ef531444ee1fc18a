/* A rewrite is not a decision. An agent or an editor that writes a note again from an old copy
 * strips stamps, brings buried words back and drops what doxa has added since. This mends that,
 * and never changes or removes a line that the note now has. */
#pragma once

#include "change/change.h"

/* Puts stamps back, disputes buried words that have returned, moves a correction that they
 * displaced to a note of its own, and appends again the claims that an old copy cannot have known.
 * Each is told as a warning. `edited` are the uncommitted files. The ids of the claims that were
 * brought back are put in `rescued`. */
struct error *record_rewrites(struct map *rescued, struct change *change,
                              const struct strings *edited);
