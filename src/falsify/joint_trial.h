/* A trial of one or more claims: one prompt, one set of observations, and a verdict for each claim.
 * It works the same whether doxa's model or an outside agent does the reasoning. */
#pragma once

#include "falsify/trial.h"

struct joint_trial {
    struct arena *arena;
    struct prober *prober;
    struct model *model; /* may be NULL */
    int64_t now;
    struct trials claims; /* a verdict names one by its place here, from 1 */
    struct observations *observations;
};

struct joint_trial *joint_trial_new(struct arena *arena, struct prober *prober, struct model *model,
                                    int64_t now);
struct trial *joint_trial_add(struct joint_trial *joint, const struct brief *brief);
/* The numbers of the claims that have no verdict yet. */
struct strings joint_trial_remaining(const struct joint_trial *joint);
/* The claim whose number `name` is, as a JSON number or string. NULL if there is none. */
struct trial *joint_trial_claim(const struct joint_trial *joint, const json_t *name);

/* The standing instructions, the claims with the evidence gathered, and the tools, as a reasoner
 * is given them. */
const char *joint_trial_instructions(void);
char *joint_trial_prompt(const struct joint_trial *joint);
json_t *joint_trial_tools(const struct joint_trial *joint);

struct trial_limits {
    size_t steps, tokens; /* for each conversation; 0 tokens is no limit */
    int64_t deadline_ms;  /* as in a model_task */
    /* How many claims the model can take at once. A trial that proves too much for it lowers this.
     */
    size_t claims;
};

/* Lets the trial's model reason, through every rewording. On success a lone claim is decided. Of
 * several, those that are left open should be tried again, and `unfinished` says why: either some
 * were decided, or `limits->claims` is now lower. After an error, what is decided still stands. */
struct error *joint_trial_conduct(const char **unfinished, struct joint_trial *joint,
                                  struct trial_limits *limits);
