/* Common ground: what one party said, and the other then agreed with or disputed. Pure. */
#pragma once

#include "ingest/states.h"

/* Appends what the scene's turn makes of `earlier`, the other party's turn just before it. Between
 * the agent and a person that is a point of common ground; between people, agreeing is believing.
 */
void ground_find(struct items *out, struct arena *arena, const struct scene *scene,
                 const struct turn *earlier);
