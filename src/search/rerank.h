/* Within search/: a second look at the best hits, by a model that reads each beside the query. */
#pragma once

#include "search/search.h"

enum { RERANKED_HITS = 40 };

/* Changes the scores of hits that come best first, or else leaves a warning in the vault. */
void rerank_hits(struct hits *hits, struct vault *vault, const char *query);
