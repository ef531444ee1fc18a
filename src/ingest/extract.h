/* Asking a model what some turns say, and believing only what the turns bear out. */
#pragma once

#include "ingest/states.h"
#include "net/model.h"

/* A turn as a model is shown it. It lives in an arena of its own. */
struct heard {
    struct arena *arena;
    struct turn turn; /* its text is only the prose */
    struct {
        ARRAY_OF(struct spoken_sentence);
    } sentences;
    struct items stated; /* what the patterns found */
    struct items found;  /* what the model added */
};

struct extraction {
    struct model *model;
    struct grammar *grammar;
    const struct map *cast;
    struct strings minds; /* a line for each known mind */
    struct heard **turns; /* the first `earlier` are only context */
    size_t earlier, count;
    size_t rejected;   /* counts the items that were not borne out */
    size_t unanswered; /* and the turns for which no usable answer came */
};

/* Fills each new turn's `found`. An error means that the model cannot be used for now. */
struct error *extract(struct extraction *extraction);
