/* The words and names in a claim or in evidence, and whether two of them are the same. Pure. */
#pragma once

#include "base/text.h"

/* Runs of letters, digits and underscores, in lower case. 1.2.3 is one run. */
struct strings terms_tokens(struct arena *arena, const char *text);
/* The tokens that are not numbers, and the words that each is made of: `maxItems` gives maxitems,
 * max and items. */
struct strings terms_words(struct arena *arena, const char *text);
/* Only the words that tokens are made of, in order: `defaultMaxItems` gives default, max, items. */
struct strings terms_parts(struct arena *arena, const char *text);
/* The same without filler, sorted: items and max. */
struct strings terms_telling_parts(struct arena *arena, const char *text);

/* Whether the lower-case `word` could stand in a claim about anything: "the", "uses", "file". */
bool terms_is_filler(const char *word);
/* Whether one of `words` is `word` in some form: a plural, an abbreviation or a usual synonym. */
bool terms_hold(const struct strings *words, const char *word);
/* Whether each token of `name` is among `tokens`. False for a name that has none. */
bool terms_spell(struct arena *arena, const struct strings *tokens, const char *name);
/* Whether `word` is in `list`, where each word stands between spaces. */
bool terms_listed(const char *list, const char *word);
/* Whether any word of `text` is in such a list. */
bool terms_any_listed(struct arena *arena, const char *list, const char *text);
