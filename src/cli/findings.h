/* Showing the audit's findings to a person, for `audit` and `init`. */
#pragma once

#include "anchor/audit.h"
#include "cli/output.h"

/* One line, and under it the claim as it should read, if that is certain. `label` says what became
 * of it, and for NULL is its level. */
void print_finding(struct arena *arena, const struct audit_finding *finding, const char *label);
/* At most `limit` findings of level `lowest` and above, the dead ones first. */
void print_findings(const struct audit_report *report, enum anchor_level lowest, size_t limit);
json_t *findings_json(struct arena *arena, const struct audit_report *report,
                      enum anchor_level lowest);
/* Prints audit_gaps on standard error. */
void complain_of_gaps(const struct audit_report *report);
