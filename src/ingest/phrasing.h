/* Turning what was said into a sentence that can stand alone in a note. */
#pragma once

#include "ingest/grammar.h"
#include "ingest/turn.h"

/* "Dana", "the user", "the agent". */
const char *phrase_name(struct arena *arena, const char *mind);
/* The opposite of a proposition, in a form that the conflict rules read as its negation. */
const char *phrase_denial(struct arena *arena, struct grammar *grammar, const char *proposition);
/* With names for "I" and "you". `named` is a mind that the sentence has named already, and that
 * becomes "they"; it may be NULL. */
const char *phrase_third_person(struct arena *arena, struct grammar *grammar,
                                const struct turn *turn, const char *text, const char *named);
/* With a capital and a full stop. */
const char *phrase_sentence(struct arena *arena, const char *text);
