/* The numbered observations of one trial, which all of its claims share. */
#pragma once

#include "probe/probe.h"

/* The reasoner's own probes are numbered from 1, and what doxa gathered beforehand from 101. */
enum { MOST_PROBES = 100 };

struct numbered_observation {
    size_t number;
    struct observation seen;
    const json_t *arguments; /* that its probe was run with */
};

/* All zeros is empty. Adding one may move the others. */
struct observations {
    ARRAY_OF(struct numbered_observation);
    size_t probes;                      /* how many of them the reasoner asked for */
    const struct observations *earlier; /* those of the trial's previous wordings, or NULL */
};

static inline bool observation_was_gathered(const struct numbered_observation *observation)
{
    return observation->number > MOST_PROBES;
}

/* Runs a probe for the reasoner, and returns its observation. NULL once there have been
 * MOST_PROBES. */
const struct numbered_observation *observations_probe(struct observations *observations,
                                                      struct arena *arena, struct prober *prober,
                                                      const char *tool, const json_t *arguments);
/* Adds something that doxa has seen unasked, and returns its number. */
size_t observations_add_gathered(struct observations *observations, struct arena *arena,
                                 const struct observation *seen, const json_t *arguments);
/* NULL if none has that number. */
const struct numbered_observation *observations_find(const struct observations *observations,
                                                     size_t number);
/* Adds it to a prompt as "Observation N", with the request on the first line. */
void observation_add_to_prompt(struct buffer *prompt,
                               const struct numbered_observation *observation);

/* For a trial that spans processes. `out` borrows from `saved`. */
json_t *observations_save(struct arena *arena, const struct observations *observations);
struct error *observations_restore(struct observations *out, struct arena *arena,
                                   const json_t *saved);
