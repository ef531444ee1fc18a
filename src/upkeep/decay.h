/* The daily job: every check, the audit and new conflicts. It uses no model. */
#pragma once

#include "change/audit.h"
#include "change/check.h"
#include "query/conflicts.h"

struct decay_result {
    const char *skipped; /* why the job did not run, or NULL */
    struct strings edited;
    struct measurements checks; /* with each memory as it stands afterwards, as in the next two */
    struct audit_actions audited;
    struct memories gone_stale;
    struct conflicts conflicts; /* those that no run has told of */
};

struct error *change_decay(struct receipt *out, struct decay_result *result, struct arena *arena,
                           struct vault *vault, const struct roots *roots, bool dry_run);
