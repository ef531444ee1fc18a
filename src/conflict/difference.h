/* What two statements share, and what is left over on each side. */
#pragma once

#include "conflict/statement.h"

struct remainder {
    const struct statement *statement;
    const struct term *items[MOST_TERMS]; /* without a match on the other side */
    size_t count;
};

struct difference {
    struct remainder sides[2];
    size_t shared;
    size_t shared_in_subject;
    bool shares_word;    /* and not only names and quantities */
    bool shares_measure; /* a quantity other than a date or a label is the same in both */
    bool reversed;       /* the same words in other roles: "A calls B", "B calls A" */
};

/* Neither statement may have more than MOST_TERMS. */
void difference_find(struct difference *out, const struct statement *a, const struct statement *b);
bool remainder_has(const struct remainder *remainder, const struct term *term);
void remainder_remove(struct remainder *remainder, const struct term *term);
/* Takes out the pairs of words that are akin, one from each side. */
void difference_drop_akin(struct difference *difference);
/* Forgets "has", "uses" and the like, which come and go as a sentence is reworded. */
void difference_drop_light_verbs(struct difference *difference);

/* Whether another word follows it in its phrase. */
bool term_modifies(const struct statement *statement, const struct term *term);
