/* Checks: one probe and one expectation, as a JSON object. Numbers and booleans may be strings, as
 * they are when they come from YAML. */
#pragma once

#include "probe/probe.h"

enum check_outcome { CHECK_PASS, CHECK_FAIL, CHECK_UNKNOWN };

struct check_result {
    enum check_outcome outcome;
    const char *observed; /* one short line, masked: what was seen, or why nothing was */
    /* For `equals` and `count`: what was expected, and what stood there if anything did and it is
     * fit to be written into a sentence. Else NULL. */
    const char *expected, *value;
    const char *root, *host; /* as in an observation */
    const char *path;        /* the file that was read, within the root, or NULL */
    const char *pointer;     /* for `evidence`, as in a sighting */
};

/* "pass", "fail" or "unknown". */
const char *check_outcome_name(enum check_outcome outcome);
/* The JSON schema of a check, for a model's tools. */
json_t *check_schema(struct arena *arena);

/* Fails, naming the cause, unless it has one probe, an expectation that suits it, and no more. */
struct error *check_validate(struct arena *arena, const json_t *check);
/* A check that is not valid is `unknown`. */
void check_run(struct check_result *out, struct arena *arena, struct prober *prober,
               const json_t *check);

/* The gate's rule 2. Fails, saying why, for a check that would pass whatever the world held:
 * `count: ">= 0"`, a pattern that matches anything, a command that passes with the roots emptied.
 */
struct error *check_can_fail(struct arena *arena, struct prober *prober, const json_t *check);
/* Whether the check reads the file, command, address or field that was cited. */
bool check_reads(struct arena *arena, struct prober *prober, const json_t *check,
                 const struct observation *observation, const struct sighting *sighting);

/* A copy whose `equals` or `count` is `value`. */
json_t *check_with_value(struct arena *arena, const json_t *check, const char *value);
