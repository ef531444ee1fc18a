/* Private to site.c, site_evidence.c and site_rival.c. */
#pragma once

#include "check/site.h"

enum { LONGEST_LINE = 1000, FARTHEST_SCOPE = 200000 };

/* A setting of the file that the claim is more about than the `cited` one, which stands within
 * `scope`. NULL if there is none. */
const char *site_find_rival(struct evidence_file *file, const struct exhibit *cited,
                            const char *scope);

/* The file's text with its comments blanked. */
struct span site_live_text(struct evidence_file *file);
/* The line of that number, from 1. It is empty past the end. */
struct span site_line(struct span text, size_t number);
/* The lines that enclose the one at `offset`: each that is indented less, and a section header. */
const char *site_scope_at(struct arena *arena, struct span live, size_t offset);
/* Like site_on_line, for a line of the live text of source. `out->line` is not set. */
bool site_symbol_in_line(struct setting_site *out, struct evidence_file *file, struct span line);
