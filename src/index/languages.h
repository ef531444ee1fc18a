/* Human languages: which one a text is in, its common words, and its stems. */
#pragma once

#include "base/text.h"

/* A language is a number below LANGUAGE_COUNT. Those without a name here are found by
 * language_of_text. Languages that share a script other than Latin count as one. */
enum { LANGUAGE_UNKNOWN, LANGUAGE_ENGLISH, LANGUAGE_UNLISTED, LANGUAGE_COUNT = 29 };

/* Goes by the script of the text's first words, and for Latin by their common words and accents.
 * LANGUAGE_UNKNOWN where those say nothing, as in a few keywords. */
unsigned language_of_text(struct span text);
/* The language that a word's script implies, or LANGUAGE_UNKNOWN for Latin letters and digits. */
unsigned language_of_script(struct span word);
static inline bool language_is_foreign(unsigned language)
{
    return language > LANGUAGE_ENGLISH;
}

/* "de". */
const char *language_code(unsigned language);
/* LANGUAGE_UNKNOWN for a code that language_code never gives. */
unsigned language_with_code(struct span code);
/* Whether it is written in Latin letters and has a stemmer, so that a word's stem depends on
 * knowing the language. Not English, which SQLite stems. */
bool language_has_latin_stemmer(unsigned language);

/* Whether a word, folded to lower case, says nothing of the topic of a text in that language. The
 * common words of English, and of the word's own script, count in every language. */
bool language_is_common_word(unsigned language, struct span word);

/* Snowball's stemmers, each made when it is first needed. All zeros is empty. For one thread. */
struct stemmers {
    struct sb_stemmer *of_language[LANGUAGE_COUNT];
};

/* The word itself if the language has no stemmer. The stem lasts until the next call. */
struct span stemmers_stem(struct stemmers *stemmers, unsigned language, struct span word);
void stemmers_release(struct stemmers *stemmers);
