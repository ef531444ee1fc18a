/* What a run of trials shares: the model, how far it is trusted, and where evidence comes from. */
#pragma once

#include "falsify/apply.h"
#include "falsify/qualify.h"

enum { DEFAULT_STEPS = 16 };

struct run_settings {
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
struct error *run_may_apply(bool *out, struct run_settings *run_settings);
/* Applies a decided trial's verdict, or leaves it waiting. `hold` is a further reason to wait, or
 * NULL. `ruling` needs its id, reasoner, memory and day. */
struct error *run_apply_verdict(struct result *out, struct arena *arena,
                                struct run_settings *run_settings, struct ruling *ruling,
                                const struct trial *trial, const char *hold);
