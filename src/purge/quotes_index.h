/* Within purge/: the words that are to go, kept so that any text can be searched for all at once.
 */
#pragma once

#include "base/map.h"
#include "purge/quotes.h"

enum {
    RUN = 4, /* this many words in a row are a quotation */
    FILTER_SIZE = 1 << 16,
};

struct hashed_word {
    size_t start, end;
    uint64_t hash;
};

struct hashed_words {
    ARRAY_OF(struct hashed_word);
};

struct sought_phrase {
    struct span text;
    struct hashed_words words;
    enum quote_reach reach;
    bool is_odd_word;           /* one word that few texts would have, such as `db7.example` */
    bool was_named;             /* it is, or comes from, a claim or text that the user named */
    struct word_run *first;     /* the run that it starts with */
    struct sought_phrase *next; /* with the same first run */
};

/* RUN words in a row, or all those of a shorter phrase. */
struct word_run {
    size_t kept; /* how often it also stands in prose that stays */
    struct sought_phrase *phrases;
};

struct quotes {
    struct arena *arena;
    struct map runs;  /* by the hash of their words */
    struct map added; /* so that no phrase is added twice */
    struct {
        ARRAY_OF(const struct sought_phrase *);
    } odd, literal;           /* the odd words, and the texts that are also sought byte by byte */
    bool filter[FILTER_SIZE]; /* by hash, the words that any phrase may have */
};

/* Case is ignored, and each character of a script without spaces is a word. */
struct hashed_words quotes_words_of(struct arena *arena, struct span text);
/* The run that the `width` words from `at` make, if any phrase has it; else NULL. */
struct word_run *quotes_run_at(const struct quotes *quotes, const struct hashed_words *words,
                               size_t at, size_t width);
