/* The terms that text is found by. Identifiers and CJK are found whole and by part, and words by
 * their stems: Porter's for English, and Snowball's for other languages. */
#pragma once

#include "base/text.h"
#include "index/db.h"

/* Gives the database the tokenizer named `doxa`. */
void terms_register(struct db *db);
/* The distinct terms of a query, without its common words unless it has no others. */
struct strings terms_of_query(struct arena *arena, const char *query);
/* All of a text's terms in their order, without the whole forms of those that have parts. */
struct strings terms_in_order(struct arena *arena, const char *text);
/* The stems of those, each with a space on both sides. Latin letters are read as English. */
char *terms_stems(struct arena *arena, struct db *db, const char *text);
/* An FTS5 expression of the terms, joined by AND, OR or +. No term is read as syntax. NULL for
 * none. */
char *terms_match(struct arena *arena, const struct strings *terms, const char *joiner);

/* The words of a text that say what it is about, in order and with repeats. In a script without
 * spaces each pair of characters counts as a word, and in Thai and Lao each three. `language` is
 * one of languages.h. */
struct strings terms_telling(struct arena *arena, const char *text, unsigned language);
/* The distinct stems of such words, sorted. Only stems made for one language compare. */
struct strings terms_stems_in(struct arena *arena, struct db *db, const struct strings *words,
                              unsigned language);

/* Whether any passage of the index is in a language other than English. */
bool terms_any_foreign(struct arena *arena, struct db *db);
/* What to append to a term of the query, so that terms_match also finds its inflections: in the
 * query's own language, and in each that more than `few` passages are in. May be empty. */
const char *terms_language_suffix(struct arena *arena, struct db *db, const char *query,
                                  int64_t few);
