/* The gate's rule 4: a model is tried on planted claims before its verdicts are believed. */
#pragma once

#include "falsify/joint_trial.h"

struct qualification {
    bool passed;
    bool remembered;     /* from an earlier run */
    const char *summary; /* one line: the score, or the mistake that ended it */
};

/* A result is remembered on this machine for the same model, address, prompts and planted claims:
 * a pass for 90 days, a failure for 7. `afresh` ignores what is remembered. The claims are tried
 * together, as a note's are, so this may lower `limits->claims`. */
struct error *qualify_model(struct qualification *out, struct arena *arena, struct model *model,
                            struct trial_limits *limits, int64_t now, bool afresh);
