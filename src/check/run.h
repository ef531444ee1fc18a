/* Running a check. What is here only reads files, and so is part of the light program;
 * probe/check.h adds commands, the network, this host and git's history. */
#pragma once

#include "check/expectation.h"
#include "check/fit.h"
#include "world/place.h"

enum check_outcome { CHECK_PASS, CHECK_FAIL, CHECK_UNKNOWN };

struct check_result {
    enum check_outcome outcome;
    const char *observed; /* one short line, masked: what was seen, or why nothing was */
    /* Where one value was expected: that value, and what stood there if anything did and it is fit
     * to be written into a sentence. Else NULL. */
    const char *expected, *value;
    const char *root, *host; /* as in an observation */
    const char *path;        /* the file that was read, within the root, or NULL */
    const char *pointer;     /* for `evidence`: `config/api.yaml:12`, a URL or a command */
    /* What a pass shows, for the test of fit. After a failure, what it would have shown. */
    struct exhibits evidence;
    /* After a pass, what to hand to the next run as `site`; or NULL. */
    json_t *site;
    bool is_lost;     /* a quick look did not find the file or symbol, which may only have moved */
    bool is_computed; /* what it read may be of its writer's own making, as a script's output is */
    bool is_told;     /* `observed` is doxa's own description, and no quote */
    const char
        *bound;  /* what was expected, if it is an age, a level or a count: "valid_for: 14d" */
    bool drifts; /* `observed` may differ each night with nothing new to tell: an age, a level */
};

/* What a check is run for. All zeros is no claim, and no earlier run. */
struct check_claim {
    const char *text; /* only a claim about comments or documents may rest on them */
    /* Where it last passed: the file, and the key or symbol that its pattern matched. It is held to
     * that, so a reformatted line still passes, and the old value under another name does not. */
    const json_t *site;
    bool has_passed_here; /* on this machine, so that a refused connection is a failure */
};

struct check_run;

/* What the full program adds. */
struct check_extras {
    void *context;
    /* Runs a check of a command, an address, a port, a process or a certificate. */
    struct error *(*run_other)(struct check_run *run);
    /* Where a file that is gone was moved to within its root, or NULL. */
    const char *(*find_moved)(struct check_run *run, const struct place *gone);
    /* Sets `out` to whether `other` already defined the check's symbol when the file at `left` last
     * did. It fails where history does not tell. */
    struct error *(*had_namesake)(bool *out, struct check_run *run, const char *left,
                                  const struct place *other);
    /* When the file last changed, which for a checkout is not what the disk says. */
    struct error *(*changed_at)(int64_t *out, struct check_run *run, const struct place *file);
};

/* A check that is not valid is `unknown`. Without `extras` it is a quick look: whatever needs them,
 * a database, a search of the root or a file over 1 MiB is `unknown` too. */
void check_run_in(struct check_result *out, struct arena *arena, struct world *world,
                  const json_t *check, const struct check_claim *claim,
                  const struct check_extras *extras);

/* What a check shows if it passes, going only by how it is written. */
struct exhibits check_promise(struct arena *arena, const json_t *check);

/* Returns what was seen and where, in words that follow "its check": `saw "7" in backup.yaml:1`.
 * The result must not be `unknown`. */
const char *check_sighting(struct arena *arena, const struct check_result *result);

/* "pass", "fail" or "unknown". */
const char *check_outcome_name(enum check_outcome outcome);
