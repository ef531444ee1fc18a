/* Private to the test of fit: one exhibit, read for one claim. */
#pragma once

#include "check/fit.h"
#include "world/values.h"

/* A job may miss this many of its periods before a check of it says something else than the claim.
 */
enum { PERIODS_OF_GRACE = 3 };

/* How much of a clause may go unseen, by what the evidence shows. From least to most. */
enum latitude {
    LATITUDE_NONE, /* a path exists, or a value that the claim does not state: no other word */
    LATITUDE_SOME, /* no value: the clause must end on what is shown */
    LATITUDE_WIDE, /* the claim states its value: the other words mostly say whose it is */
};

/* An exhibit, read once for all of a claim's clauses. */
struct read_exhibit {
    const struct exhibit *exhibit;
    const char *name;      /* whatever may give its value a unit */
    struct strings tokens; /* of all that it pins */
    struct strings words, nearby_words;
    enum latitude latitude;
    bool is_flag, denies;

    /* These are set only for a key or a symbol with a value. */
    const char *unsaid_word;   /* a telling word of its name that the claim does not have */
    const char *unsaid_head;   /* such a word that ends the name, and so says what the thing is */
    const char *stand_in_word; /* such a word that marks it as not the real one: "old", "mock" */
    bool is_one_choice;        /* it only gives a name to its value, as in an enum */
    bool is_nameless;          /* it shares nothing with the claim but the value and weak words */
};

struct fitting {
    struct arena *arena;
    const char *claim, *context;
    struct strings claim_tokens, claim_words; /* the words include those of its context */
    struct written_values claim_values;
    struct {
        ARRAY_OF(struct read_exhibit);
    } exhibits;
    const struct read_exhibit *only; /* if set, the one exhibit that the clause is held against */
    struct fit fit;
    size_t held; /* in all clauses */
};

struct read_exhibit exhibit_read(const struct fitting *fitting, const struct exhibit *exhibit);
/* Whether it has a value of the claim, as its own value or in the text that it pins. */
bool exhibit_pins_value(struct arena *arena, const struct read_exhibit *read,
                        const struct written_value *said);
/* The seconds in a duration such as 48h; 0 for NULL. */
double exhibit_seconds(struct arena *arena, const char *duration);
