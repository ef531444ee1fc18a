/* A query as concepts: each of its terms, with the other ways in which the vault says the same. */
#pragma once

#include "base/json.h"
#include "index/db.h"

struct concept_phrase {
    struct strings terms; /* in a row */
    float weight;
    bool means_the_same; /* rather than being merely related */
};

struct query_concept {
    ARRAY_OF(struct concept_phrase); /* the query's own comes first */
    const char *word;                /* as terms_of_query gave it */
    bool is_small_talk;              /* such as "please" or "think" */
};

struct query_concepts {
    ARRAY_OF(struct query_concept);
};

/* `settings` may hold `synonyms` and `related`, each of which maps a phrase to others. They add
 * to the synonyms of synonyms.txt. */
struct query_concepts concepts_of_query(struct arena *arena, struct db *db, const char *query,
                                        const json_t *settings);
