/* The lines that are no claim, such as headings and samples of code, but that the audit doubts. */
#pragma once

#include "memory/memory.h"

/* Gives a memory for each such line of a load-bearing note, so that it can stand in the queue. It
 * has the line's anchors, and `not_a_claim` is set. Nothing can be recorded about it. */
struct error *query_broken_lines(struct memories *out, struct arena *arena, struct vault *vault);

/* Whether the audit reports one of the memory's anchors as dead or suspect. */
bool is_reported_by_audit(const struct memory *memory);
