/* The state of one run, shared by its stages. For falsify/ alone. */
#pragma once

#include "falsify/run.h"

struct target {
    const struct memory *memory;
    bool is_due, settled, triaged;
    bool is_passed_over; /* by the trials: it rests, or is gone, or a dry run has counted it */
    /* What its check or the audit found, told only if no trial has more to say. */
    struct result preliminary;
};

struct session {
    struct run *run;
    struct run_settings *run_settings;
    struct arena *arena;
    struct vault *vault;
    struct prober *prober;
    bool named; /* by REF, and so tried whatever rests or waits */
    bool only_estimates;
    int64_t deadline_ms;
    struct {
        ARRAY_OF(struct target);
    } targets;
};

/* Reports what became of the target; no later stage takes it. */
void session_settle(struct session *session, struct target *target, const struct result *result);

/* The stages, cheapest first. */
struct error *session_check(struct session *session);
struct error *session_audit(struct session *session);
struct error *session_try(struct session *session);
