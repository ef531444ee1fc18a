/* The terms by which a sentence is matched with lines of source: each name as a whole, and the
 * words that it is made of. Pure. */
#pragma once

#include "base/text.h"

enum { LONGEST_TERM_KEY = 64 };

struct term_found {
    const char *key;   /* in lower case, without dashes, underscores or a plural's ending */
    size_t start, end; /* in the text */
    bool is_compound;  /* a whole name of several words */
    bool is_part;      /* one of those words */
};

/* `term->key` is valid only during the call. */
typedef void term_scan_visitor(void *context, const struct term_found *term);

/* Visits each term in turn. A compound comes before its parts. */
void term_scan(struct span text, term_scan_visitor *visit, void *context);
/* Writes the key of one name. Returns false if the name is too long to be a term. */
bool term_key(char key[LONGEST_TERM_KEY + 1], struct span term);
/* False for a single letter, and for a word such as "the". */
bool term_is_telling(const char *key);
