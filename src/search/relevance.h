/* How far memories bear on a message, on a scale that means the same for every message. */
#pragma once

#include "search/search.h"

/* From here up, a memory is clearly on topic. */
#define ON_TOPIC 0.6

/* The hits of at least `threshold`, best first, each with its relevance as its score. */
struct error *query_relevant(struct hits *out, struct arena *arena, struct vault *vault,
                             const char *message, const struct filter *filter, double threshold);
