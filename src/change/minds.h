/* Writing the notes of known minds. */
#pragma once

#include "change/new_claim.h"
#include "query/minds.h"

/* Writes a note for a mind, unless it is known. */
struct error *record_mind(struct change *change, const char *name);

/* Adds the mind, or adds to the lists of a known one. `mind` is set to how it then stands. */
struct error *change_mind(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct mind *mind, bool dry_run);
