/* Search. */
#pragma once

#include "search/hit.h"

struct search_request {
    const char *query;
    size_t limit;
    bool by_note;      /* one hit for each note */
    bool distinct;     /* one for each wording, apart from tombstones and disputed copies */
    bool claims_only;  /* no heading or code, unless it stands for its note's only claim */
    bool keyword_only; /* loads no model for the first ranking */
    bool rerank;
    /* The search brings the index level while it ranks. Without this, that must have been done. */
    bool refreshes_index;
    struct filter filter;
    const json_t *scope; /* where the answer is to hold; may be NULL */
};

struct hits {
    ARRAY_OF(struct hit);
    bool by_meaning, reranked; /* what was done, whatever was asked */
    size_t searched;           /* how many passages they were chosen from */
};

/* Best first, each followed by any rivals that did not match, even past the limit. A tombstone that
 * matches gives its replacement, unless the filter asks for all. A model that cannot be used leaves
 * a warning in the vault, and the search goes on without it. */
struct error *query_search(struct hits *out, struct arena *arena, struct vault *vault,
                           const struct search_request *request);
/* {"items", "mode", "reranked"} */
json_t *hits_json(struct arena *arena, const struct hits *hits, bool explained);
