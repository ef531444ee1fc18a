#include "context/selection.h"

#include "index/index.h"
#include "index/languages.h"
#include "index/terms.h"
#include "search/agent_lines.h"
#include "search/relevance.h"

#include <math.h>

extern const char data_index_small_talk_txt[];

enum { LONG_MESSAGE = 4 /* telling words */ };
/* A code repository has few states or tombstones to make room for, and each hit costs time. */
enum { AGENT_LINE_CANDIDATES = 10 };

/* A runner-up stays if its search score is this share of the best one's, or the smaller share while
 * it holds as many of the message's words. */
static const double NEARLY_BEST = 0.96, WITH_THE_SAME_WORDS = 0.7;
/* One word of a long message is a coincidence, unless the cosine is this high. */
static const double CLOSE_IN_MEANING = 0.6;

struct contender {
    struct hit hit;
    double relevance;
};

struct selection {
    struct arena *arena;
    struct db *db;
    unsigned language;
    struct strings stems; /* the message's */
    bool is_crowded;      /* the vault has enough claims for chance matches */
    bool goes_by_odds; /* relevance is agent_lines_relevance, which weighs the best hit already */
    ARRAY_OF(struct contender); /* in the search's order */
};

static struct strings stems_of(const struct selection *selection, const char *text)
{
    struct strings words = terms_telling(selection->arena, text, selection->language), kept = {0};

    ARRAY_EACH (word, &words)
        if (!text_listed(data_index_small_talk_txt, *word))
            ARRAY_PUSH(selection->arena, &kept, *word);
    return terms_stems_in(selection->arena, selection->db, &kept, selection->language);
}

static size_t count_shared(const struct selection *selection, const struct hit *hit)
{
    struct strings own = stems_of(selection, hit_in_context(selection->arena, hit));
    size_t shared = 0;

    ARRAY_EACH (stem, &selection->stems)
        shared += strings_contain(&own, *stem);
    return shared;
}

/* What someone took the trouble to record is worth telling whenever it is on topic, and a false
 * line that the agent may act on is worth a warning. */
static bool is_notable(const struct memory *memory)
{
    if (memory->dead || ((memory->id || memory->verified) && !memory->anchored))
        return true;
    return memory->dispute && memory->rule->loaded_at_start;
}

/* Whether a claim that is on topic also earns a place beside the best. */
static bool earns_its_place(const struct selection *selection, const struct contender *contender,
                            const struct contender *best)
{
    if (selection->goes_by_odds || is_notable(contender->hit.memory))
        return true;

    size_t shared = count_shared(selection, &contender->hit);
    bool is_coincidence = selection->is_crowded && selection->stems.count >= LONG_MESSAGE &&
                          shared < 2 && !(contender->hit.parts.cosine >= CLOSE_IN_MEANING);

    if (is_coincidence || contender == best)
        return !is_coincidence;

    double share =
        shared >= count_shared(selection, &best->hit) ? WITH_THE_SAME_WORDS : NEARLY_BEST;

    return contender->hit.score >= best->hit.score * share;
}

/* The first live claim, or NULL. */
static const struct contender *find_best(const struct selection *selection)
{
    ARRAY_EACH (contender, selection)
        if (!contender->hit.memory->dead)
            return contender;
    return NULL;
}

static void weigh(struct selection *selection, const struct relevant_search *search)
{
    ARRAY_EACH (contender, selection) {
        const struct hit *hit = &contender->hit;

        if (selection->goes_by_odds)
            contender->relevance = agent_lines_relevance(&search->hits, hit);
        if (!selection->goes_by_odds || is_notable(hit->memory))
            contender->relevance =
                fmax(contender->relevance, hit_relevance(selection->arena, search->topics, hit));
    }
}

static void choose(struct hits *out, struct selection *selection, double threshold)
{
    const struct contender *best = find_best(selection);
    double later = 0; /* the highest relevance among the live claims kept so far */
    bool *is_kept = arena_array(selection->arena, selection->count, sizeof *is_kept);

    /* From the last to the first, so that the best knows whether a weaker one has got in. */
    for (size_t i = selection->count; i--;) {
        struct contender *contender = &selection->items[i];

        is_kept[i] = contender->relevance >= threshold - 1e-9;
        if (is_kept[i] && best && threshold >= ON_TOPIC)
            is_kept[i] = earns_its_place(selection, contender, best);
        is_kept[i] |= contender == best && later > 0;
        if (!is_kept[i] || contender->hit.memory->dead)
            continue;
        later = fmax(contender->relevance, later);
        if (contender == best || !selection->goes_by_odds)
            contender->relevance = later;
    }
    for (size_t i = 0; i < selection->count; i++) {
        selection->items[i].hit.score = selection->items[i].relevance;
        if (is_kept[i])
            ARRAY_PUSH(selection->arena, out, selection->items[i].hit);
    }
}

struct error *select_for_message(struct hits *out, const struct composer *composer,
                                 struct prompt_source *source, double threshold)
{
    struct arena *arena = composer->arena;
    struct vault *vault = source->note_cache.vault;
    struct selection selection = {arena, &vault->index->db, .language = LANGUAGE_UNKNOWN};
    bool is_code_repository = agent_lines_fill(vault);
    size_t limit = is_code_repository ? AGENT_LINE_CANDIDATES : RELEVANT_CANDIDATES;
    struct relevant_search search;
    struct error *err = relevant_search(&search, arena, vault, composer->request->message,
                                        &(struct filter){.all = true}, limit);

    *out = (struct hits){0};
    if (err || !search.hits.count)
        return err;
    selection.language = language_of_text(span_of(search.message));
    selection.stems = stems_of(&selection, search.message);
    selection.is_crowded = search.hits.count >= limit;
    /* The odds were measured on English. */
    selection.goes_by_odds = is_code_repository && search.hits.searched >= AGENT_LINES_FEWEST &&
                             !language_is_foreign(selection.language);
    ARRAY_EACH (hit, &search.hits)
        if (hit->memory->claim)
            ARRAY_PUSH(arena, &selection, (struct contender){.hit = *hit});
    weigh(&selection, &search);
    choose(out, &selection, threshold);
    return index_error(vault->index);
}
