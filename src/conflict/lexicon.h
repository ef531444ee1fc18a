/* What the conflict rules know of English: the lists in words/, read once and shared by threads. */
#pragma once

#include "base/text.h"

/* One bit each. words/grammar.txt and words/meanings.txt use the same names in lower case. */
/* clang-format off */
#define WORD_CLASSES(X) \
    X(DETERMINER) X(DEFINITE) X(INDEFINITE) X(POINTING) X(COPULA) X(AUXILIARY) X(HAVE) X(PAST) \
    X(FUTURE) X(FORMER) X(ABLE) X(DUTY) X(HEDGE) X(VAGUE) X(NEGATION) X(TOTAL) X(PREPOSITION) \
    X(MARKED) X(LACKING) X(CONDITION) X(RELATIVE) X(CONJUNCTION) X(BREAK) X(PRONOUN) \
    X(EXCLUSIVE) X(ADDITION) X(FILLER) X(VERB) X(LIGHT) X(SINGLE) X(HOLDER) X(MULTIPLE) X(ONCE) \
    X(VERSIONED) X(DETAIL) X(LOCATING) X(CHOICE) X(PLACED) X(ATTRIBUTE) X(ATTITUDE) X(LABEL) \
    X(GENERIC) X(STATE) X(ACT) X(SET) X(SCOPE) X(BROAD) X(RIVAL) X(SOFTWARE) X(PLAIN) X(CHANGE) \
    X(WORK) X(VARYING) X(USUAL) X(SECTION) X(FURTHER) X(ENDLESS) X(GOAL) X(DIARY)
/* clang-format on */

#define WORD_BIT(name) WORD_BIT_##name,
enum { WORD_CLASSES(WORD_BIT) };
#undef WORD_BIT
#define WORD(name) (UINT64_C(1) << WORD_BIT_##name)

struct meaning {
    const char *stem; /* shared by a word's forms and its synonyms */
    uint64_t classes;
    int axis; /* opposites have the same number with different signs; 0 for none */
    int set;  /* things of one sort have the same number; 0 for none */
    bool past;
};

struct unit {
    const char *dimension;
    double least, most;
};

/* Words are given in lower case. The classes of a function word, or 0. */
uint64_t lexicon_grammar(const char *word);
struct meaning lexicon_meaning(struct arena *arena, const char *word);
/* Also reads plurals. NULL for a word that is no unit. */
const struct unit *lexicon_unit(const char *word);

struct phrase {
    struct strings words, replacement;
    const struct phrase *next;
};

/* The phrases that start with `word`, as a list. */
const struct phrase *lexicon_phrases(const char *word);

/* A hash of all the lists. */
uint64_t lexicon_version(void);
