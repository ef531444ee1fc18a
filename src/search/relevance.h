/* How far memories bear on a message, on a scale that means the same for every message. */
#pragma once

#include "index/topics.h"
#include "search/search.h"

/* From here up, a memory is clearly on topic. */
#define ON_TOPIC 0.6

/* From 0 to 1. */
double hit_relevance(struct arena *arena, struct message_topics *topics, const struct hit *hit);

enum { RELEVANT_CANDIDATES = 24 };

/* The hits that might bear on a message, with their search scores. */
struct relevant_search {
    const char *message;           /* as much of it as was used */
    struct message_topics *topics; /* NULL, with no hits, if it is about nothing */
    struct hits hits;              /* each wording once */
};

struct error *relevant_search(struct relevant_search *out, struct arena *arena, struct vault *vault,
                              const char *message, const struct filter *filter, size_t limit);
/* The claims among those of at least `threshold`, each with its relevance as its score. */
struct error *query_relevant(struct hits *out, struct arena *arena, struct vault *vault,
                             const char *message, const struct filter *filter, double threshold);
