/* What a model says of a claim, and what the gate makes of it. */
#pragma once

#include "base/json.h"

enum outcome {
    OUTCOME_INCONCLUSIVE,
    OUTCOME_SURVIVED,
    OUTCOME_REFUTED,
    OUTCOME_UNTESTABLE,
    OUTCOME_NOT_A_CLAIM,
};

/* What a verdict has earned. A model cannot name it. */
enum effect {
    EFFECT_NONE,
    EFFECT_MEASURE,
    EFFECT_BURY, /* under the replacement, if there is one */
    EFFECT_DISPUTE,
    EFFECT_REFINE,
    EFFECT_SET_ASIDE,
    EFFECT_ASK, /* only a person can go further */
};

struct citation {
    size_t observation; /* from 1 */
    const char *quote;
    /* The gate fills these in. All but `pointer` may be NULL. */
    const char *pointer, *path, *root, *host;
    bool absence;
};

struct citations {
    ARRAY_OF(struct citation);
};

struct verdict {
    enum outcome outcome;
    const char *reason;
    struct citations citations;
    const char *replacement; /* or NULL */
    json_t *check;           /* or NULL */
    bool all_false;          /* a refutation without a replacement says so of every part */
    /* The gate's own. */
    enum effect effect;
    bool replacement_measured;
    bool needs_review;      /* the effect waits for a person */
    bool watches_meanwhile; /* its check is stored even while the effect waits */
    const char *remark;     /* why the effect is less than the outcome asks for, or NULL */
};

const char *outcome_name(enum outcome outcome);
const char *effect_name(enum effect effect);

bool verdict_buries(const struct verdict *verdict);
/* Adds a sentence to its remark. */
void verdict_remark(struct verdict *verdict, struct arena *arena, const char *text);

/* Reads the arguments of the `verdict` tool, and none of the gate's fields. Returns what is wrong
 * with them, in words for a model, or NULL. */
const char *verdict_read(struct verdict *out, struct arena *arena, const json_t *arguments);

/* A copy of a check without the fields that a model filled with null or "". NULL if that is all. */
json_t *verdict_check(struct arena *arena, json_t *given);

/* A gated verdict, for the ledger and back. `out` borrows from `json`. */
json_t *verdict_to_json(struct arena *arena, const struct verdict *verdict);
void verdict_from_json(struct verdict *out, struct arena *arena, const json_t *json);
