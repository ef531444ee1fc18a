/* Where a claim's clauses start and end, and where each has its verb. No tagger: word lists and
 * the words on either side decide. */
#pragma once

#include "conflict/token.h"

enum clause_form {
    CLAUSE_SENTENCE,
    CLAUSE_IMPERATIVE,
    CLAUSE_FIELD,    /* "Port: 8443", or a table's row; `verb` is the colon or the bar */
    CLAUSE_FRAGMENT, /* no verb was found; `verb` is past the end */
};

struct clause {
    struct tokens tokens; /* borrowed from the claim's */
    size_t opening;       /* how many tokens a leading "On Linux," or "If it fails," takes */
    size_t verb;          /* the first word of the main verb */
    enum clause_form form;
    bool unfinished; /* a question, or the introduction to a list */
};

struct clauses {
    ARRAY_OF(struct clause);
};

struct clauses clauses_find(struct arena *arena, const struct tokens *tokens, bool is_row);
