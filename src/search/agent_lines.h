/* Searching a code repository, where the notes are agent files. Their lines stand in long lists
 * under shared headings, and nearly every prompt is about the project, so being on topic says
 * little. scripts/prompts/ measures the figures in agent_lines.c. */
#pragma once

#include "search/search.h"

/* Whether the vault is set up as `init` has it in a code repository: `include` lists the notes, and
 * new ones go under .doxa/. */
bool agent_lines_fill(const struct vault *vault);
/* What the score of a passage of this note is multiplied by. */
double agent_lines_share(const char *path);
/* From 0 to 1, about the chance that one of a search's claims bears on the query. It needs a vault
 * of at least AGENT_LINES_FEWEST passages to judge by. */
double agent_lines_relevance(const struct hits *hits, const struct hit *hit);

enum { AGENT_LINES_FEWEST = 60 };
