/* The contradiction report, as JSON and as a page, and what to do about each pair. */
#pragma once

#include "query/conflicts.h"

const char *conflict_level_name(enum conflict_level level);
/* Its rule, and its subject if that is known: "version: xcode". */
const char *conflict_reason(struct arena *arena, const struct conflict *conflict);
/* One sentence, with its commands in backticks. */
const char *conflict_next_step(struct arena *arena, const struct conflict *conflict);

json_t *conflicts_json(struct arena *arena, const struct conflicts *conflicts);
json_t *conflict_report_json(struct arena *arena, const struct conflict_report *report);
/* "1 certain and 2 possible conflicts, 0 duplicates, 0 echoes" */
const char *conflict_report_summary(struct arena *arena, const struct conflict_report *report);

/* Writes the page into the reports' folder, unless it says the same already. Gives its path. */
struct error *conflict_page_write(const char **out, struct arena *arena, const struct vault *vault,
                                  const struct conflict_report *report);
