/* Within note/: what stands around a block, and so becomes the context of its claims. */
#pragma once

#include "note/note.h"

#define CONTEXT_SEPARATOR " › "

/* The fields of the same names in struct claim. */
struct surroundings {
    const char *headings, *lead_in, *parent, *context;
};

/* Below these headings, the outermost first. */
struct surroundings surroundings_of_headings(struct arena *arena, const struct strings *headings);
struct surroundings surroundings_with_lead_in(struct arena *arena, struct surroundings outer,
                                              const char *lead_in);
struct surroundings surroundings_with_parent(struct arena *arena, struct surroundings outer,
                                             const char *parent);
/* `context` with one more part at its end. */
const char *context_join(struct arena *arena, const char *context, const char *part);

/* A claim of that form in those surroundings, with nothing else set. */
struct claim claim_within(struct surroundings around, enum claim_form form);
