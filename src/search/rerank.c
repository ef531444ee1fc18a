#include "search/rerank.h"

#include "index/keyword.h"
#include "index/models.h"

#include <math.h>

enum { HEADINGS_LENGTH = 100, NEIGHBOUR_LENGTH = 300, TEXT_LENGTH = 1000 };

/* The first ranking keeps the larger say, because it has seen the whole note. The model's logits
 * run from about -12 for no answer to 8 for a sure one. */
static const double RERANKER_SHARE = 0.35, LEAST_LOGIT = -12, LOGIT_SPAN = 20;

/* A claim is read under its headings, and after the claim that it may be answering. */
static const char *in_context(struct arena *arena, struct index *index, const struct hit *hit)
{
    struct passage own = {.headings = ""}, before;
    bool follows = index_passage(&own, arena, index, hit->passage) && own.position > 0 &&
                   index_passage(&before, arena, index, own.id - 1) &&
                   text_equal(before.headings, own.headings);

    return arena_printf(
        arena, "%s\n%s\n%s", text_shorten(arena, own.headings, HEADINGS_LENGTH),
        follows ? text_shorten(arena, models_input(arena, before.text), NEIGHBOUR_LENGTH) : "",
        text_shorten(arena, models_input(arena, hit->text), TEXT_LENGTH));
}

static struct error *rescore(struct hits *hits, struct arena *arena, const struct vault *vault,
                             const char *query)
{
    size_t count = hits->count < RERANKED_HITS ? hits->count : RERANKED_HITS;
    const char *texts[RERANKED_HITS];
    float logits[RERANKED_HITS];
    struct encoder *encoder;
    struct models models;
    struct error *err;

    for (size_t i = 0; i < count; i++)
        texts[i] = in_context(arena, vault->index, &hits->items[i]);
    if ((err = models_read(&models, arena, vault->machine)) ||
        (err = encoder_open(&encoder, arena, models.reranker, models.options)) ||
        (err = encoder_score(logits, encoder, query, texts, count)))
        return err;
    for (size_t i = 0; i < hits->count; i++) {
        struct hit *hit = &hits->items[i];

        hit->score *= 1 - RERANKER_SHARE;
        if (i < count) {
            hit->parts.rerank = logits[i];
            hit->score += RERANKER_SHARE * fmax(0, logits[i] - LEAST_LOGIT) / LOGIT_SPAN;
        }
    }
    return NULL;
}

void rerank_hits(struct hits *hits, struct vault *vault, const char *query)
{
    struct arena *scratch = arena_new();
    const char *trouble = error_take(scratch, rescore(hits, scratch, vault, query));

    if (trouble)
        vault_warn(vault, "not reranked: %s; see 'doxa index --rerank'", trouble);
    hits->reranked = !trouble;
    arena_free(scratch);
}
