/* Asking a model about the conflicts that the rules find only possible. */
#pragma once

#include "net/model.h"
#include "query/conflicts.h"

struct judging {
    size_t limit; /* the most pairs to ask about */
    size_t judged, unanswered, waiting;
};

/* Asks about each possible conflict that no model has judged, and keeps each answer as it comes.
 * A judgement can clear a pair from the report, and never makes one certain. */
struct error *judge_conflicts(struct judging *judging, struct vault *vault, struct model *model,
                              const struct conflicts *conflicts);
