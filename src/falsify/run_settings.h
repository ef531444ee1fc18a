/* What a run of trials shares: the model, how far it is trusted, and where evidence comes from. */
#pragma once

#include "falsify/apply.h"
#include "falsify/qualify.h"

enum { DEFAULT_STEPS = 16 };

struct court {
    struct arena *arena;
    struct vault *vault;
    struct roots roots;
    struct model *model; /* may be NULL */
    size_t steps;
    bool trusts_model, requalifies, proposes, dry_run;
    /* Once the model has been examined, `summary` is set. */
    struct qualification qualification;
};

/* Whether verdicts may be applied without review. The first call may examine the model. */
struct error *court_may_apply(bool *out, struct court *court);
/* Applies a decided trial's verdict, or leaves it waiting. `hold` is a further reason to wait, or
 * NULL. `ruling` needs its id, reasoner, memory and day. */
struct error *court_rule(struct result *out, struct arena *arena, struct court *court,
                         struct ruling *ruling, const struct trial *trial, const char *hold);
