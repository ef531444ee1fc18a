/* Cheap tests of whether evidence is about a claim at all. They only ever make the gate stricter.
 */
#pragma once

#include "base/json.h"

/* Whether the text holds the start of one of the claim's telling words, in any case. */
bool relevance_shares_word(struct arena *arena, const char *claim, const char *text);
/* Whether the quote merely says the claim's sentence again. */
bool relevance_repeats(struct arena *arena, const char *claim, const char *quote);
/* Whether a claim may have a part that stays true when another is refuted. */
bool relevance_has_parts(struct arena *arena, const char *claim);
/* Whether a check on a file would still pass with the statement's quoted numbers changed in it, or,
 * where there are none, with the quote taken out. */
bool relevance_check_is_blind(struct arena *arena, const json_t *check, const char *file,
                              const char *statement, const char *quote);
