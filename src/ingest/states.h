/* The beliefs, desires, intentions and preferences that a sentence states outright. Pure. */
#pragma once

#include "ingest/prose.h"
#include "ingest/turn.h"

/* Who is speaking, and who else is known. */
struct scene {
    struct grammar *grammar;
    const struct map *cast; /* each known name and alias, in lower case, to its mind */
    const struct turn *turn;
};

/* Appends to `out`. */
void states_find(struct items *out, struct arena *arena, const struct scene *scene,
                 const struct spoken_sentence *sentence);
