/* `doxa audit --fix`: applies the corrections that are certain. */
#pragma once

#include "anchor/audit.h"

struct audit_fixes {
    bool *applied;    /* one for each of the report's findings */
    const char *diff; /* for a dry run */
};

/* A claim of the request's vault is superseded, and leaves a tombstone. Any other line is edited in
 * place. A note that has changed since it was audited is left alone. */
struct error *audit_fix(struct audit_fixes *out, struct arena *arena,
                        const struct audit_request *request, const struct audit_report *report,
                        bool dry_run);
