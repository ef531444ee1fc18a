/* Showing pairs of claims that clash. */
#pragma once

#include "change/add.h"
#include "cli/output.h"
#include "query/conflict_page.h"

/* Its level and rule, both claims, and what to do next. */
void print_conflict(const struct call *call, const struct conflict *conflict);
/* What a claim that has just been shown clashes with. */
void print_clashes(const struct call *call, const struct conflicts *clashes);
/* For the daily job's mail: the first few in full, and a count of the rest. Nothing for none. */
void print_new_conflicts(const struct call *call, const struct conflicts *conflicts);
/* Those of a whole batch. */
struct conflicts additions_clashes(struct arena *arena, const struct additions *additions);
