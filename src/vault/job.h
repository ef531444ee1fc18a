/* What the scheduled jobs have done on this machine. It is kept in git's folder, so that a quiet
 * day makes no commit and one clone's health is not taken for another's. */
#pragma once

#include "vault/vault.h"

#define NEVER INT64_MIN

enum job_name { JOB_DECAY, JOB_FALSIFY, JOB_SYNC, JOB_COUNT };

struct job {
    const char *name;
    int64_t scheduled_at, succeeded_at; /* or NEVER */
    const char *problem;                /* why the last run did not succeed, or NULL */
    bool overdue;
    bool unused; /* few vaults need it, and this one has neither scheduled nor run it */
};

/* A check that was `unknown` when it was last run. */
struct stuck_check {
    const char *ref, *why;
    int64_t since;
};

struct stuck_checks {
    ARRAY_OF(struct stuck_check);
};

struct job_health {
    struct job jobs[JOB_COUNT];
    struct stuck_checks stuck;
};

const char *job_name(enum job_name job);
struct job_health job_health(struct arena *arena, const struct vault *vault);
/* {"jobs": […], "unknown_checks": […]} */
json_t *job_health_json(struct arena *arena, const struct job_health *health);
/* "last succeeded 3 days ago, OVERDUE", and the like. */
char *job_describe(struct arena *arena, const struct vault *vault, const struct job *job);

/* Sets `skipped` to why the job must not run now: its twin is running, or, with a warning, the
 * vault's branch is not checked out. Otherwise it is NULL, and the job's lock is held until `arena`
 * is freed. */
struct error *job_begin(const char **skipped, struct arena *arena, struct vault *vault,
                        enum job_name job);
/* Records a success, or with `failure` what went wrong. */
void job_end(struct vault *vault, enum job_name job, const struct error *failure);
/* From now on the job is expected to run, or no longer is. */
void job_schedule(struct vault *vault, enum job_name job, bool scheduled);
/* Takes the warnings that the job's last run gave too off the vault, so that cron mails a notice
 * only once. One that goes away and comes back is told again. */
void job_drop_old_warnings(struct vault *vault, enum job_name job);
void job_keep_stuck(struct vault *vault, const struct stuck_checks *stuck);
