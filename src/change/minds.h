/* Known minds, and what is particular to writing their states. */
#pragma once

#include "change/wording.h"
#include "query/conflicts.h"
#include "query/minds.h"

/* Writes a note for a mind, unless it is known. */
struct error *record_mind(struct change *change, const char *name);

/* Adds the mind, or adds to the lists of a known one. `mind` is set to how it then stands. */
struct error *change_mind(struct receipt *out, struct arena *arena, struct vault *vault,
                          struct mind *mind, bool dry_run);

/* Gives the keys a holder and a chain that agree, under the minds' own names, and a kind. */
struct error *state_name_holders(struct wording *wording, struct change *change);
/* The folder for a new memory with these keys, or NULL if it is no state. */
const char *state_folder(struct change *change, const json_t *keys);

/* What a mind has newly stated stands. Buries its certain conflicts, and as little as it takes of
 * what they follow from. */
struct error *state_revise(struct change *change, struct memory *stated,
                           const struct conflicts *clashes);
