/* A verdict's citations and its check, as evidence for the test of fit. */
#pragma once

#include "falsify/trial.h"
#include "probe/check.h"

/* What the citations show, once gate_citations_fault has passed them. */
struct exhibits gate_cited_evidence(struct trial *trial, const struct verdict *verdict);
/* Runs the verdict's check for the words that it is to measure: the replacement, if there is one.
 */
struct check_result gate_run_check(struct trial *trial, const struct verdict *verdict);
