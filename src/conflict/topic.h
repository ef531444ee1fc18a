/* The words that say what a piece of text is about, as a small set. */
#pragma once

#include "conflict/token.h"

enum { MOST_TOPIC_WORDS = 48 };

struct topic_word {
    uint64_t key; /* equal for a word's forms and synonyms */
    const char *text;
    uint64_t classes;
    int set;    /* as in struct meaning */
    bool names; /* code, an identifier, a number or a qualifier: it picks out one thing */
};

/* In the order of the text, without repeats. Words past MOST_TOPIC_WORDS are left out. */
struct topic {
    ARRAY_OF(struct topic_word);
};

/* Whether it is a word, a symbol or code, and not a function word. */
bool token_is_content(const struct token *token);
uint64_t token_key(const struct token *token);

/* Adds the content words from `start` up to `end`, other than those with a class in `skipped`. */
void topic_add(struct topic *topic, struct arena *arena, const struct tokens *tokens, size_t start,
               size_t end, uint64_t skipped);
bool topic_has(const struct topic *topic, uint64_t key);
size_t topic_shared(const struct topic *a, const struct topic *b);
/* Copies the words into `arena`. */
void topic_move(struct topic *topic, struct arena *arena);
