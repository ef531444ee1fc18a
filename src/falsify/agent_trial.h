/* Trials that an agent which is already running drives itself, one command for each step. Between
 * the steps a trial is a file in git's folder, and is forgotten after a day. */
#pragma once

#include "falsify/run_settings.h"

struct agent_trial {
    const char *id;
    json_t *state; /* with `flags`: whatever the front gave when it was opened */
    struct joint_trial *joint;
    struct memories memories; /* one for each claim; NULL where it is settled, or has changed */
    size_t left;              /* claims that were asked for, and did not fit into this trial */
};

/* What became of one verdict. With an `objection` its claim stays open for one more. */
struct agent_verdict {
    size_t claim; /* its number in the trial */
    struct result result;
    const char *objection;
};

struct agent_verdicts {
    ARRAY_OF(struct agent_verdict);
};

/* `refs` are as for agent_trial_choose. If they are none and nothing is to be tried, `id` is NULL.
 */
struct error *agent_trial_open(struct agent_trial *out, struct run_settings *run_settings,
                               const struct strings *refs, json_t *flags);
/* Takes the trial's lock, and reads `state` alone, so that the front can set up the run settings.
 */
struct error *agent_trial_load(struct agent_trial *out, struct arena *arena, struct vault *vault,
                               const char *id);
struct error *agent_trial_probe(const struct numbered_observation **out,
                                struct run_settings *run_settings, struct agent_trial *driven,
                                const char *tool, const json_t *arguments);
/* `given` is one verdict or an array of them. In a trial of several claims each names its `claim`,
 * by number, id or path:line. If one names no open claim, none is taken. */
struct error *agent_trial_verdicts(struct agent_verdicts *out, struct run_settings *run_settings,
                                   struct agent_trial *driven, const json_t *given);

/* The numbers of the claims that still need a verdict. */
json_t *agent_trial_remaining(struct arena *arena, const struct agent_trial *driven);

/* What each step prints: see doxa-trial(1). */
json_t *agent_trial_opening_json(struct arena *arena, const struct agent_trial *driven);
json_t *agent_trial_probe_json(struct arena *arena, const struct numbered_observation *observation);
json_t *agent_trial_verdict_json(struct arena *arena, const struct agent_trial *driven,
                                 const struct agent_verdict *verdict);

/* The claims for one trial. A REF is a claim, a note or NOTE#HEADING, and the last two stand for
 * their facts. No REF takes the head of the queue. `left` counts those that did not fit. */
struct error *agent_trial_choose(struct memories *out, size_t *left,
                                 struct run_settings *run_settings, const struct strings *refs);
