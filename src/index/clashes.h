/* Comparing the claims that are filed together, and keeping what was found. */
#pragma once

#include "index/candidates.h"

/* The rule of a pair in which `a` is live and repeats the buried `b`. */
#define RULE_ECHO "echo"

struct clash {
    struct claim_place a, b;
    struct finding finding;
};

struct clashes {
    ARRAY_OF(struct clash);
};

/* Compares the claims under each key that has gained or lost one. The result does not depend on
 * the order of changes. It stops soon after `deadline`. */
void clashes_update(struct index *index, int64_t deadline);
/* Whether every filed claim has been compared. */
bool clashes_are_level(struct index *index);
/* Each pair once, by place; for a `path`, only those with a side in that note. */
struct clashes clashes_list(struct arena *arena, struct index *index, const char *path);
