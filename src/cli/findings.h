/* Showing the audit's findings, for `audit` and `init`. */
#pragma once

#include "change/audit.h"
#include "cli/output.h"

/* At most `limit` findings of level `lowest` and above, the dead ones first. */
void print_findings(const struct audit_report *report, enum audit_level lowest, size_t limit);
json_t *findings_json(struct arena *arena, const struct audit_report *report,
                      enum audit_level lowest);
/* On standard error: whatever kept the audit from being complete. */
void complain_of_gaps(const struct audit_report *report);
