/* Trials that an agent which is already running drives itself, one command for each step. Between
 * the steps a trial is a file in git's folder, and is forgotten after a day. */
#pragma once

#include "falsify/run_settings.h"

struct agent_trial {
    const char *id;
    struct trial *trial;
    json_t *state; /* with `flags`: whatever the front gave when it was opened */
    const struct memory *memory;
};

struct error *agent_trial_open(struct agent_trial *out, struct run_settings *run_settings,
                               const char *ref, json_t *flags);
/* Takes the trial's lock, and reads `state` alone, so that the front can set up the run settings.
 */
struct error *agent_trial_load(struct agent_trial *out, struct arena *arena, struct vault *vault,
                               const char *id);
struct error *agent_trial_probe(const struct observation **out, struct run_settings *run_settings,
                                struct agent_trial *driven, const char *tool,
                                const json_t *arguments);
/* With an `objection`, the trial stays open for one more verdict. */
struct error *agent_trial_verdict(struct result *out, const char **objection,
                                  struct run_settings *run_settings, struct agent_trial *driven,
                                  const json_t *verdict);

/* What each step prints: see doxa-trial(1). */
json_t *agent_trial_opening_json(struct arena *arena, const struct agent_trial *driven);
json_t *agent_trial_probe_json(struct arena *arena, const struct agent_trial *driven,
                               const struct observation *observation);
json_t *agent_trial_verdict_json(struct arena *arena, const struct result *result,
                                 const char *objection);
