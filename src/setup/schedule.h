/* The daily and weekly jobs, as lines of a crontab or as systemd's user timers. */
#pragma once

#include "vault/vault.h"

struct schedule_request {
    bool systemd;
    bool sync;                   /* also sync with the remote, every hour */
    const char *at;              /* HH:MM for the daily job; NULL picks a time at night */
    const struct strings *roots; /* "NAME=DIR", handed on to the jobs; may be NULL */
};

struct schedule_file {
    const char *path; /* NULL for lines of the user's crontab */
    const char *text;
};

struct schedule {
    ARRAY_OF(struct schedule_file);
    bool systemd, sync;
    struct schedule *unwanted; /* the systemd units that this schedule leaves no place for */
    const char *tag;           /* tells this vault's jobs from another's */
};

struct error *schedule_plan(struct schedule *out, struct arena *arena, const struct vault *vault,
                            const struct schedule_request *request);
/* Puts the vault's jobs in place of any that it had, or takes them out. Nothing else is touched. */
struct error *schedule_apply(struct arena *arena, struct vault *vault,
                             const struct schedule *schedule, bool install);
