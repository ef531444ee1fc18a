#include "search/relevance.h"

#include "index/index.h"
#include "index/terms.h"

#include <math.h>
#include <string.h>

extern const char data_search_small_talk_txt[], data_index_common_words_txt[];

enum { CANDIDATES = 24, MESSAGE_LENGTH = 2000, MOST_SENTENCES = 24 };

/* A search's own score only ranks: its best hit scores well even for an unrelated message. A cosine
 * and a share of common topics are absolute. See doxa-benchmarks(7) for what these figures give. */
static const double MEANING_OFFSET = 0.06, WORDS_WITH_MEANING = 0.4, WORDS_OFFSET = 0.2,
                    WORDS_ALONE = 0.8;

/* The stems of the words that say what a text is about. */
static struct strings topics_of(struct arena *arena, struct db *db, const char *text)
{
    struct strings terms = terms_of_query(arena, text), telling = {0};

    ARRAY_EACH (term, &terms)
        if (!text_listed(data_search_small_talk_txt, *term) &&
            !text_listed(data_index_common_words_txt, *term))
            ARRAY_PUSH(arena, &telling, *term);

    struct strings stems =
        text_split(arena, terms_stems(arena, db, strings_join(arena, &telling, " ")), ' ');

    strings_sort_unique(&stems);
    return stems;
}

struct topic_sets {
    ARRAY_OF(struct strings);
};

/* A long message has several topics, and a memory need bear on only one. */
static struct topic_sets topics_by_sentence(struct arena *arena, struct db *db, const char *message)
{
    struct topic_sets sets = {0};

    for (const char *start = message, *at = message; *start && sets.count < MOST_SENTENCES; at++) {
        if (*at && *at != '\n' && !(strchr(".?!", *at) && is_space(at[1])))
            continue;

        struct strings topics =
            topics_of(arena, db, arena_strndup(arena, start, (size_t)(at - start)));

        if (topics.count)
            ARRAY_PUSH(arena, &sets, topics);
        start = at + (*at != '\0');
    }
    return sets;
}

/* One word in common is a whole topic only if the message has no other. */
static double shared_topics(const struct topic_sets *message, const struct strings *own)
{
    double best = 0;

    ARRAY_EACH (sentence, message) {
        size_t shared = 0, fewer = sentence->count < own->count ? sentence->count : own->count;

        ARRAY_EACH (topic, sentence)
            shared += strings_contain(own, *topic);
        if (shared == 1 && (sentence->count > 2 || message->count > 1))
            fewer = fewer > 3 ? fewer : 3;
        if (shared)
            best = fmax(best, (double)shared / (double)fewer);
    }
    return best;
}

static int most_relevant_first(const void *a, const void *b)
{
    const struct hit *first = a, *second = b;
    int order = COMPARE(second->score, first->score);

    return order                         ? order
           : first->line != second->line ? COMPARE(first->line, second->line)
                                         : strcmp(first->memory->path, second->memory->path);
}

struct error *query_relevant(struct hits *out, struct arena *arena, struct vault *vault,
                             const char *message, const struct filter *filter, double threshold)
{
    const char *shortened =
        text_shorten(arena, text_valid(arena, span_of(message)), MESSAGE_LENGTH);
    struct topic_sets topics = topics_by_sentence(arena, &vault->index->db, shortened);
    struct error *err = NULL;
    size_t kept = 0;

    *out = (struct hits){0};
    if (topics.count)
        err = query_search(
            out, arena, vault,
            &(struct search_request){.query = shortened, .limit = CANDIDATES, .filter = *filter});
    ARRAY_EACH (hit, out) {
        struct strings own = topics_of(arena, &vault->index->db, hit->text);
        double shared = shared_topics(&topics, &own), cosine = hit->parts.cosine;

        hit->score = fmin(1, isnan(cosine) || cosine == 0
                                 ? (shared > 0) * WORDS_OFFSET + WORDS_ALONE * shared
                                 : MEANING_OFFSET + cosine + WORDS_WITH_MEANING * shared);
        if (hit->memory->claim && hit->score >= threshold - 1e-9)
            out->items[kept++] = *hit;
    }
    out->count = kept;
    ARRAY_SORT(out, most_relevant_first);
    return error_first(err, index_error(vault->index));
}
