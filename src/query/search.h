/* Search. The index must be fresh. */
#pragma once

#include "query/list.h"

struct search_request {
    const char *query;
    size_t limit;
    bool by_note;      /* one hit for each note */
    bool keyword_only; /* loads no model for the first ranking */
    bool rerank;
    struct filter filter;
};

/* What a score is made of. A part that was not used is NAN. */
struct score_parts {
    double keyword, meaning, cosine, rerank, foundation;
};

struct hit {
    const struct memory *memory; /* for reading only: its sheet may hold no more than this claim */
    int64_t passage;             /* the id of what matched; 0 for a replacement */
    const char *text; /* the claim's, or that of the heading, code or title that matched */
    size_t line;
    double score;
    const struct memory *replaces; /* the tombstone that matched, when this is its replacement */
    struct score_parts parts;
};

struct hits {
    ARRAY_OF(struct hit);
    bool by_meaning, reranked; /* what was done, whatever was asked */
};

/* Best first. A tombstone that matches gives its replacement, unless the filter asks for all. A
 * model that cannot be used leaves a warning in the vault, and the search goes on without it. */
struct error *query_search(struct hits *out, struct arena *arena, struct vault *vault,
                           const struct search_request *request);
json_t *hit_json(struct arena *arena, const struct hit *hit);
json_t *score_parts_json(struct arena *arena, const struct score_parts *parts);
