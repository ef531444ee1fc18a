/* The terms that text is found by. Identifiers and CJK are found whole and by part. */
#pragma once

#include "base/text.h"
#include "index/db.h"

/* Gives the database the tokenizer named `doxa`. */
void terms_register(struct db *db);
/* The distinct terms of a query, without its common words unless it has no others. */
struct strings terms_of_query(struct arena *arena, const char *query);
/* All of a text's terms in their order, without the whole forms of those that have parts. */
struct strings terms_in_order(struct arena *arena, const char *text);
/* The stems of those, each with a space on both sides. */
char *terms_stems(struct arena *arena, struct db *db, const char *text);
/* An FTS5 expression of the terms, joined by AND, OR or +. No term is read as syntax. NULL for
 * none. */
char *terms_match(struct arena *arena, const struct strings *terms, const char *joiner);
