/* Comparing the claims that are filed together, and keeping what was found. */
#pragma once

#include "index/candidates.h"
#include "index/embeddings.h"

/* The rule of a pair in which `a` is live and repeats the buried `b`. */
#define RULE_ECHO "echo"

struct clash {
    struct claim_place a, b;
    struct finding finding;
};

struct clashes {
    ARRAY_OF(struct clash);
};

/* Compares the claims under each key that has gained or lost one, or whose claim has gained an
 * embedding. The result does not depend on the order of changes. `embeddings` may be NULL, and
 * `model` stands for whose embeddings it has. It stops soon after `deadline`. */
void clashes_update(struct index *index, const struct embeddings *embeddings, uint64_t model,
                    int64_t deadline);
/* Whether every filed claim has been compared, with or without its embedding. */
bool clashes_are_level(struct index *index);
/* Each pair once, by place; for a `path`, only those with a side in that note. */
struct clashes clashes_list(struct arena *arena, struct index *index, const char *path);

struct judgement {
    const char *model, *reason;
    bool conflict;
};

/* `pair` names the two texts and their surroundings. `model` is NULL if none has judged them. */
struct judgement clashes_judgement(struct arena *arena, struct index *index, const char *pair);
void clashes_keep_judgement(struct index *index, const char *pair, struct judgement judgement);
