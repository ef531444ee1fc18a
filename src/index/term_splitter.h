/* Cuts text into terms: words, the parts of identifiers, and the characters of scripts that have no
 * spaces. A term is in lower case and composed, and keeps its accents. */
#pragma once

#include "base/text.h"

enum { LONGEST_TERM = 96 /* bytes; a longer one is cut, to at most 3 more */ };

enum split_kind {
    SPLIT_WORD,       /* also one part of an identifier */
    SPLIT_IDENTIFIER, /* the parts just before it, joined */
    SPLIT_CHARACTER,  /* of a script without spaces; in Thai and Lao, with its vowels and tone */
    SPLIT_PAIR,       /* the two characters just before it */
};

struct split_term {
    struct span text; /* valid only during the call */
    enum split_kind kind;
};

typedef void term_visitor(void *context, struct split_term term);

/* Whether the term is another form of what came before it, and takes no place of its own. */
static inline bool term_is_other_form(struct split_term term)
{
    return term.kind == SPLIT_IDENTIFIER || term.kind == SPLIT_PAIR;
}

void term_splitter_run(struct span text, term_visitor *visit, void *context);
/* A copy in which the common words of scripts without spaces have become spaces. Those of one
 * character, which are also parts of other words, go only if `even_single`. */
struct span term_splitter_blank_common(struct arena *arena, struct span text, bool even_single);
