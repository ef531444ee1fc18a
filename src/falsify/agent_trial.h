/* Trials that an agent which is already running drives itself, one command for each step. Between
 * the steps a trial is a file in git's folder, and is forgotten after a day. */
#pragma once

#include "falsify/run_settings.h"

struct outside_trial {
    const char *id;
    struct trial *trial;
    json_t *state; /* with `flags`: whatever the front gave when it was opened */
    const struct memory *memory;
};

struct error *outside_open(struct outside_trial *out, struct court *court, const char *ref,
                           json_t *flags);
/* Takes the trial's lock, and reads `state` alone, so that the front can set up the court. */
struct error *outside_load(struct outside_trial *out, struct arena *arena, struct vault *vault,
                           const char *id);
struct error *outside_probe(const struct observation **out, struct court *court,
                            struct outside_trial *outside, const char *tool,
                            const json_t *arguments);
/* With an `objection`, the trial stays open for one more verdict. */
struct error *outside_verdict(struct result *out, const char **objection, struct court *court,
                              struct outside_trial *outside, const json_t *verdict);

/* What each step prints: see doxa-trial(1). */
json_t *outside_opening_json(struct arena *arena, const struct outside_trial *outside);
json_t *outside_probe_json(struct arena *arena, const struct outside_trial *outside,
                           const struct observation *observation);
json_t *outside_verdict_json(struct arena *arena, const struct result *result,
                             const char *objection);
