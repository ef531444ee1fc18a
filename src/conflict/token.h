/* A claim's markdown as words and marks, with contractions and set phrases spelled out. */
#pragma once

#include "conflict/lexicon.h"

enum token_kind {
    TOKEN_WORD,
    TOKEN_SYMBOL, /* has digits or inner punctuation: 8443, v2.3, worker-1, /etc/hosts */
    TOKEN_CODE,   /* a code span or a quoted value, taken as it stands */
    TOKEN_MARK,   /* punctuation; a possessive is "'s" */
};

struct token {
    const char *text; /* in lower case */
    enum token_kind kind;
    bool capital;           /* it was written with one */
    bool acronym;           /* and with no small letter */
    bool compound;          /* a part of a hyphenated word */
    uint64_t grammar;       /* its classes, if it is a function word */
    struct meaning meaning; /* if it is neither that nor a mark */
};

struct tokens {
    ARRAY_OF(struct token);
};

/* Leaves out comments, tags, link targets and struck-out text. */
struct tokens tokens_read(struct arena *arena, const char *markdown);
/* Past either end there is an empty mark. */
const struct token *token_at(const struct tokens *tokens, size_t at);
/* Whether it is one of `choices`, which are separated by spaces. Code is none of them. */
bool token_is(const struct token *token, const char *choices);
