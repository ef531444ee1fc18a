/* A verdict's citations and its check, as evidence for the test of fit. */
#pragma once

#include "falsify/trial.h"
#include "probe/check.h"

/* Whether it is a `read` or a `grep`, whose output is a file's text. */
bool gate_reads_files(const struct observation *observation);
/* What makes the first exhibit hearsay, if all of them are hearsay; else NULL. */
const char *gate_only_hearsay(const struct exhibits *evidence);

/* What the citations show, once gate_citations_fault has passed them. */
struct exhibits gate_cited_evidence(struct trial *trial, const struct verdict *verdict);
/* Runs the verdict's check for the words that it is to measure: the replacement, if there is one.
 */
struct check_result gate_run_check(struct trial *trial, const struct verdict *verdict);
