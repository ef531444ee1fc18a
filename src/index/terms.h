/* The terms that text is found by. Identifiers and CJK are found whole and by part. */
#pragma once

#include "base/text.h"
#include "index/db.h"

/* Gives the database the tokenizer named `doxa`. */
void terms_register(struct db *db);
/* The distinct terms of a query, without its common words unless it has no others. */
struct strings terms_of_query(struct arena *arena, const char *query);
/* An FTS5 expression of the terms, joined by AND or OR. No term is read as syntax. NULL for none.
 */
char *terms_match(struct arena *arena, const struct strings *terms, const char *joiner);
