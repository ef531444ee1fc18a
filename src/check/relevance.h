/* Cheap tests of whether evidence is about a claim at all. They only ever make the gate stricter.
 */
#pragma once

#include "check/expectation.h"

/* Whether the text holds the start of one of the claim's telling words, in any case. */
bool relevance_shares_word(struct arena *arena, const char *claim, const char *text);
/* What keeps a quote from bearing out a claim on the face of it, in words that follow "it lacks";
 * else NULL. Both must deny or neither; and the quote, with what is `around` it, must hold over a
 * third of the claim's telling words, one of them from each part. */
const char *relevance_gap(struct arena *arena, const char *claim, const char *quote,
                          const char *around);
/* The lines that hold those bytes of a text, and a few before them, which often say whose they are.
 */
const char *relevance_surroundings(struct arena *arena, const char *text, size_t start, size_t end);
/* Whether the quote merely says the claim's sentence again. */
bool relevance_repeats(struct arena *arena, const char *claim, const char *quote);
/* Whether a claim may have a part that stays true when another is refuted. */
bool relevance_has_parts(struct arena *arena, const char *claim);
/* Whether a check on a file would still pass with the statement's quoted numbers changed in it, or,
 * where there are none, with the quote taken out. */
bool relevance_check_is_blind(struct arena *arena, const struct check *check, const char *file,
                              const char *statement, const char *quote);
