/* What a sentence says that will still matter later: the states that it expresses, and the rules,
 * decisions and corrections that a person gives the agent. Pure. */
#pragma once

#include "ingest/states.h"

/* Appends to `out`. */
void lasting_find(struct items *out, struct arena *arena, const struct scene *scene,
                  const struct spoken_sentence *sentence);
/* Whether a state belongs only to its moment, as a request or the agent's next step does. */
bool lasting_is_passing(const struct scene *scene, const struct item *item);
