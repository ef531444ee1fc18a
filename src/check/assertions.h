/* A claim taken apart into what it asserts, for the test of fit. Pure. */
#pragma once

#include "world/values.h"

/* One clause. */
struct assertion {
    const char *text;
    struct written_values values; /* with offsets into the whole claim */
    struct strings names;         /* code spans, quotations, paths and identifiers, as written */
    struct strings words;         /* the other telling words, in order and in lower case */
    bool ends_in_word;            /* the last of `words` comes after every value and name */
    const char *stated; /* the name that it ends on, if it gives that as a value: X is `fast` */
    bool denies;
};

struct assertions {
    ARRAY_OF(struct assertion);
};

/* Clauses with nothing but filler in them are left out. */
struct assertions assertions_of(struct arena *arena, const char *claim);
/* Whether a text says no. Two denials cancel, and one within a name does not count. */
bool text_denies(struct arena *arena, const char *text);
