/* The audit's findings for continuous integration. Paths start at `top`, the absolute path of the
 * repository, whichever folder was audited. */
#pragma once

#include "anchor/audit.h"

/* As workflow commands of GitHub Actions, one on each line. */
void print_github_annotations(struct arena *arena, const struct audit_report *report,
                              const char *top);
/* As a log in SARIF 2.1.0. `is_complete` is false if the audit could not look everywhere. */
json_t *sarif_json(struct arena *arena, const struct audit_report *report, const char *top,
                   bool is_complete);
