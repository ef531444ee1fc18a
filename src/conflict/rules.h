/* Whether two statements can both be true, going by their words alone. */
#pragma once

#include "conflict/difference.h"

/* In rising order of what a reader needs to hear of. */
enum conflict_level { CONFLICT_NONE, CONFLICT_DUPLICATE, CONFLICT_POSSIBLE, CONFLICT_CERTAIN };

#define RULE_PLACE "place"

struct finding {
    enum conflict_level level;
    const char *rule;  /* NULL for none */
    const char *about; /* the subject that has two values, where a rule knows it; else NULL */
};

struct finding rules_compare(const struct statement *a, const struct statement *b);

/* For rules.c: another value in a place that holds only one. */
struct finding rule_value(const struct difference *difference);
/* One thing in two places that are not named. It is certain only within one mind. */
struct finding rule_place(const struct difference *difference);
/* Takes out the dates that both can hold, and one pair that cannot. Returns its rule. */
const char *rule_take_quantities(struct difference *difference);
