/* The beliefs, desires, intentions and preferences that a sentence states outright. Pure. */
#pragma once

#include "ingest/prose.h"
#include "ingest/turn.h"

/* Who is speaking, and who else is known. */
struct scene {
    struct grammar *grammar;
    const struct map *cast; /* each known name and alias, in lower case, to its mind */
    const struct turn *turn;
    const char *only_person; /* whom "he" or "she" must mean in this turn, or NULL */
    bool is_typed;           /* the turn is no pasted document, and no long brief for a task */
};

struct scene states_scene(struct arena *arena, struct grammar *grammar, const struct map *cast,
                          const struct turn *turn);
/* Whether the text has a pronoun that comes too early to stand for anything in the text itself. */
bool states_dangles(struct arena *arena, struct grammar *grammar, const char *text);

/* Appends to `out`. */
void states_find(struct items *out, struct arena *arena, const struct scene *scene,
                 const struct spoken_sentence *sentence);
