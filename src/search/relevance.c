#include "search/relevance.h"

#include "index/index.h"

enum { MESSAGE_LENGTH = 2000 };

double hit_relevance(struct arena *arena, struct message_topics *topics, const struct hit *hit)
{
    return topics_relevance(topics, hit_in_context(arena, hit), hit->parts.cosine);
}

struct error *relevant_search(struct relevant_search *out, struct arena *arena, struct vault *vault,
                              const char *message, const struct filter *filter, size_t limit)
{
    message = text_shorten(arena, text_valid(arena, span_of(message)), MESSAGE_LENGTH);
    *out = (struct relevant_search){message, .topics = topics_of_message(arena, vault, message)};
    if (!out->topics)
        return NULL;

    struct search_request request = {
        .query = message, .limit = limit, .distinct = true, .claims_only = true, .filter = *filter};

    return query_search(&out->hits, arena, vault, &request);
}

struct error *query_relevant(struct hits *out, struct arena *arena, struct vault *vault,
                             const char *message, const struct filter *filter, double threshold)
{
    struct relevant_search search;
    struct error *err =
        relevant_search(&search, arena, vault, message, filter, RELEVANT_CANDIDATES);

    *out = (struct hits){0};
    ARRAY_EACH (hit, &search.hits) {
        hit->score = hit_relevance(arena, search.topics, hit);
        if (hit->memory->claim && hit->score >= threshold - 1e-9)
            ARRAY_PUSH(arena, out, *hit);
    }
    return error_first(err, index_error(vault->index));
}
