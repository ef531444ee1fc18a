/* One run of the falsifier: checks, the audit, then trials within their budgets. */
#pragma once

#include "falsify/run_settings.h"

struct budget {
    size_t claims, burials, tokens; /* 0 takes the default */
    int64_t time_ms;
};

/* What the trials of a run would cost, for a dry run. */
struct run_estimate {
    size_t trials, claims, requests, tokens;
};

struct run_usage {
    size_t checks, trials, burials;
    size_t claims;  /* that were tried */
    size_t untried; /* claims that a trial could have taken, had there been a model or budget */
    size_t resting; /* after fruitless trials, or while a verdict waits */
    const char *stopped; /* the budget that ran out: limit, tokens or time; else NULL */
    int64_t elapsed_ms;
    struct run_estimate estimate;
};

struct run {
    struct run_settings *run_settings;
    struct strings refs; /* none takes the queue */
    struct budget budget;
    /* Called once for each memory, as soon as it is settled. The result lasts only for the call. */
    void (*report)(void *context, const struct result *result);
    void *context;
    struct run_usage usage; /* set, also after an error */
};

/* Whatever was reported before an error is in the vault. A dry run estimates its trials, and holds
 * them only if each REF names a single claim. */
struct error *falsify_run(struct run *run);
