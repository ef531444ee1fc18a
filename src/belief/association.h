/* Which events keep occurring together. That is a reason to ask about a cause, and no more. */
#pragma once

#include "base/text.h"

/* One time that something was seen. */
struct occurrence {
    const char *text;
    int64_t day;
    int64_t order; /* within the day */
    size_t memory; /* the caller's own number for it */
};

struct occurrences {
    ARRAY_OF(struct occurrence);
};

struct association {
    const char *cause, *effect; /* the shortest wording of each; the cause mostly came first */
    size_t together;            /* days with both */
    size_t cause_days, effect_days;
    struct occurrences evidence; /* a cause and its effect for each of those days */
};

struct associations {
    ARRAY_OF(struct association);
};

enum { ASSOCIATION_LEAST_DAYS = 3 };

/* Occurrences are of one sort if they have most words in common, numbers and dates aside. Sorts
 * that occur nearly every day are routine, and are left out. Strongest first. */
struct associations associations_find(struct arena *arena, struct occurrences occurrences,
                                      size_t least_days);

enum explanation {
    EXPLANATION_CAUSE,
    EXPLANATION_REVERSE,
    EXPLANATION_COMMON_CAUSE,
    EXPLANATION_COINCIDENCE,
    EXPLANATION_COUNT,
};

/* The explanation as a sentence that can stand as a claim. */
char *association_explain(struct arena *arena, const struct association *association,
                          enum explanation explanation);
