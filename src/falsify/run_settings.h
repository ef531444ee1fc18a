/* What a run of trials shares: the model, how far it is trusted, and where evidence comes from. */
#pragma once

#include "falsify/apply.h"
#include "falsify/qualify.h"
#include "query/due.h"

enum { DEFAULT_STEPS = 16, CLAIMS_IN_A_TRIAL = 15 };

struct run_settings {
    struct arena *arena;
    struct vault *vault;
    struct roots roots;
    struct model *model; /* may be NULL */
    struct trial_limits limits;
    bool trusts_model, requalifies, proposes, dry_run;
    /* Once the model has been examined, `summary` is set. */
    struct qualification qualification;
};

/* Settings with the default limits, no model and no roots. */
struct run_settings *run_settings_new(struct arena *arena, struct vault *vault, bool dry_run);
/* The whole queue, as query_due gives it, by anchors that are no older than a day. */
struct error *run_load_queue(struct due_queue *out, struct run_settings *run_settings);
/* A trial of those claims, which must share their root, with the evidence gathered. */
struct joint_trial *run_convene(struct arena *arena, const struct run_settings *run_settings,
                                const struct memories *claims);
/* Adds a claim to such a trial, and gathers nothing for it. */
struct trial *run_add_claim(struct joint_trial *joint, const struct run_settings *run_settings,
                            const struct memory *memory);
/* Whether verdicts may be applied without review. The first call may examine the model. */
struct error *run_may_apply(bool *out, struct run_settings *run_settings);
/* Applies a decided trial's verdict, or leaves it waiting. `hold` is a further reason to wait, or
 * NULL. `ruling` needs its id, reasoner, memory and day. `ignored` is as for transcript_close. */
struct error *run_apply_verdict(struct result *out, struct run_settings *run_settings,
                                struct ruling *ruling, struct trial *trial, const char *hold,
                                struct map *ignored);
