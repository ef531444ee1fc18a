/* Search. The index must be fresh. */
#pragma once

#include "query/list.h"

struct search_request {
    const char *query;
    size_t limit;
    bool by_note; /* one hit for each note */
    struct filter filter;
};

struct hit {
    const struct memory *memory;
    const char *text; /* the claim's, or that of the heading, code or title that matched */
    size_t line;
    double score;
    const struct memory *replaces; /* the tombstone that matched, when this is its replacement */
};

struct hits {
    ARRAY_OF(struct hit);
};

/* Best first. A tombstone that matches gives its replacement, unless the filter asks for all. */
struct error *query_search(struct hits *out, struct arena *arena, struct vault *vault,
                           const struct search_request *request);
json_t *hit_json(struct arena *arena, const struct hit *hit);
