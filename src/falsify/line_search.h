/* Finds the live lines of a root that share the most telling names and words with some texts. It
 * reads the root once for all of them, and leaves out whatever git ignores. */
#pragma once

#include "world/place.h"

struct line_query {
    const char *text;
    const char *context;        /* its words count for less; may be NULL */
    const char *folder;         /* lines under it are preferred; may be NULL */
    struct strings named_files; /* and so are lines in these */
};

struct found_line {
    const char *path;
    size_t line;
    size_t extent; /* how many lines from here belong together, as a block does; at least 1 */
};

struct found_lines {
    ARRAY_OF(struct found_line);
};

struct line_search;

/* Searches the world's preferred root, within WORLD_TIME_LIMIT_MS. Only `text` and `context` of the
 * queries are read. NULL if there is no such root. */
struct line_search *line_search_new(struct arena *arena, struct world *world,
                                    const struct line_query *queries, size_t count);
/* Every file and folder of the root that git does not ignore, documents and notes included. */
const struct strings *line_search_paths(const struct line_search *search);
/* Up to `most` lines for one of the queries, best first. Each adds something to those before it. */
struct found_lines line_search_best(struct line_search *search, const struct line_query *query,
                                    size_t most);
/* Whether a name from one of the queries stands in live text or in a path, in any spelling of case,
 * dashes and underscores. */
bool line_search_has_name(const struct line_search *search, const char *name);
