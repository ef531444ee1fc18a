#include "search/relevance.h"

#include "index/index.h"

#include <math.h>

enum { CANDIDATES = 24, MESSAGE_LENGTH = 2000 };

double hit_relevance(struct arena *arena, const struct message_topics *topics,
                     const struct hit *hit)
{
    return topics_relevance(topics, hit_in_context(arena, hit), hit->parts.cosine);
}

/* Equals keep their order. */
static void insert_by_score(struct hits *hits, struct arena *arena, struct hit hit)
{
    size_t at = hits->count;

    ARRAY_PUSH(arena, hits, hit);
    for (; at && hits->items[at - 1].score < hit.score; at--)
        hits->items[at] = hits->items[at - 1];
    hits->items[at] = hit;
}

struct error *query_relevant(struct hits *out, struct arena *arena, struct vault *vault,
                             const char *message, const struct filter *filter, double threshold)
{
    const char *shortened =
        text_shorten(arena, text_valid(arena, span_of(message)), MESSAGE_LENGTH);
    const struct message_topics *topics = topics_of_message(arena, vault, shortened);
    struct search_request request = {
        .query = shortened, .limit = CANDIDATES, .distinct = true, .filter = *filter};
    struct hits found = {0};
    struct error *err = topics ? query_search(&found, arena, vault, &request) : NULL;
    struct hit *first = NULL;

    *out = (struct hits){.by_meaning = found.by_meaning};
    ARRAY_EACH (hit, &found) {
        if (!hit->memory->claim)
            continue;
        hit->score = hit_relevance(arena, topics, hit);
        if (!first && !hit->memory->dead)
            first = hit;
        if (first && !hit->memory->dead)
            first->score = fmax(first->score, hit->score);
    }
    ARRAY_EACH (hit, &found)
        if (hit->memory->claim && hit->score >= threshold - 1e-9)
            insert_by_score(out, arena, *hit);
    return error_first(err, index_error(vault->index));
}
