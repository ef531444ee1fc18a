/* How far memories bear on a message, on a scale that means the same for every message. */
#pragma once

#include "index/topics.h"
#include "search/search.h"

/* From here up, a memory is clearly on topic. */
#define ON_TOPIC 0.6

/* From 0 to 1. */
double hit_relevance(struct arena *arena, const struct message_topics *topics,
                     const struct hit *hit);
/* The claims of at least `threshold`, best first and each wording once, with their relevance as
 * their score. The one that a search ranks first counts as no less relevant than any other. */
struct error *query_relevant(struct hits *out, struct arena *arena, struct vault *vault,
                             const char *message, const struct filter *filter, double threshold);
