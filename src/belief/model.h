/* The numbers behind every projection: weights, half-lives by class, and priors by kind. */
#pragma once

#include "base/json.h"

/* From weakest to strongest. */
enum verified { VERIFIED_INFERRED, VERIFIED_CLAIMED, VERIFIED_MEASURED };

const char *verified_name(enum verified verified);
/* False for any other word, and for NULL. */
bool verified_parse(enum verified *out, const char *name);
double verified_weight(enum verified verified);

enum { LOAD_BEARING_DAYS = 14 };

struct belief_model {
    json_t *half_lives; /* class to days; 0 never ages */
    json_t *priors;     /* kind to probability */
};

/* The built-in numbers under a vault's own, either of which may be NULL. */
struct error *belief_model_load(struct belief_model *out, struct arena *arena,
                                const json_t *half_lives, const json_t *priors);

/* Both accept NULL. */
bool model_has_class(const struct belief_model *model, const char *name);
bool model_has_kind(const struct belief_model *model, const char *name);
int64_t model_half_life(const struct belief_model *model, const char *class_name);
double model_prior(const struct belief_model *model, const char *kind);
const char *model_default_class(const char *kind);
/* A label of one or two levels, such as `factual/technical`. */
struct error *model_check_category(const char *category);
