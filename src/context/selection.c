#include "context/selection.h"

#include "base/path.h"
#include "index/index.h"
#include "index/languages.h"
#include "index/terms.h"
#include "search/relevance.h"
#include "vault/agent_files.h"

#include <math.h>

extern const char data_index_small_talk_txt[];

enum { LONG_MESSAGE = 4 /* telling words */ };

/* A runner-up stays if its search score is this share of the best one's, or the smaller share while
 * it holds as many of the message's words. scripts/prompts/ measures these figures. */
static const double NEARLY_BEST = 0.96, WITH_THE_SAME_WORDS = 0.7;
/* A command or a subagent's brief tells how to do one job, and says little about the project. */
static const double SCRIPT_SHARE = 0.8, SCRIPT_LOSS = 0.15;
/* One word of a long message is a coincidence, unless the cosine is this high. */
static const double CLOSE_IN_MEANING = 0.6;
/* A prompt is nearly always about the project, so the best line of its agent files needs less. */
static const double FAIR_KEYWORD = 0.33, FAIR_COSINE = 0.35;

/* The lines of a project's agent files are much alike. There a runner-up needs this much of the
 * message's words, and a best line with less than the second figure must stand out from the third.
 */
static const double STRONG_KEYWORD = 0.55, WEAK_KEYWORD = 0.4, STANDS_OUT = 0.92;

struct contender {
    struct hit hit;
    double relevance;
    size_t shared; /* how many of the message's words it holds */
};

struct selection {
    struct arena *arena;
    struct db *db;
    unsigned language;
    struct strings stems; /* the message's */
    bool is_crowded;      /* the vault has enough claims for chance matches */
    bool best_is_loaded;  /* the agent has the best line before it already */
    ARRAY_OF(struct contender);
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

static bool is_script(const struct memory *memory)
{
    return agent_file_kind(memory->path) == AGENT_FILE_TASK &&
           !text_equal(path_name(memory->path), "SKILL.md");
}

/* Keeps them by search score. */
static void add_contender(struct selection *selection, struct contender contender)
{
    size_t at = selection->count;

    if (is_script(contender.hit.memory)) {
        contender.hit.score *= SCRIPT_SHARE;
        contender.relevance -= SCRIPT_LOSS;
    }
    ARRAY_PUSH(selection->arena, selection, contender);
    for (; at && selection->items[at - 1].hit.score < contender.hit.score; at--)
        selection->items[at] = selection->items[at - 1];
    selection->items[at] = contender;
}

static bool is_coincidence(const struct selection *selection, const struct contender *contender)
{
    return selection->is_crowded && selection->stems.count >= LONG_MESSAGE &&
           contender->shared < 2 && !(contender->hit.parts.cosine >= CLOSE_IN_MEANING);
}

static bool is_fair_match(const struct hit *hit)
{
    return agent_file_kind(hit->memory->path) != AGENT_FILE_NONE && !is_script(hit->memory) &&
           hit->parts.keyword >= FAIR_KEYWORD && hit->parts.cosine >= FAIR_COSINE;
}

static bool is_lost_in_the_crowd(const struct selection *selection,
                                 const struct contender *contender, const struct contender *best)
{
    const struct hit *hit = &contender->hit;

    if (!selection->is_crowded || agent_file_kind(hit->memory->path) == AGENT_FILE_NONE)
        return false;
    if (contender != best)
        return is_script(hit->memory) || hit->parts.keyword < STRONG_KEYWORD ||
               (selection->best_is_loaded && contender->shared <= best->shared);
    return hit->parts.keyword < WEAK_KEYWORD && !(hit->parts.cosine >= CLOSE_IN_MEANING) &&
           selection->count > 2 && selection->items[2].hit.score > hit->score * STANDS_OUT;
}

/* Whether a claim that is on topic also earns a place beside the best. */
static bool earns_its_place(const struct selection *selection, struct contender *contender,
                            const struct contender *best)
{
    const struct memory *memory = contender->hit.memory;

    /* What someone took the trouble to record is worth telling whenever it is on topic. */
    if (memory->dead || ((memory->id || memory->verified) && !memory->anchored))
        return true;
    /* A false line that the agent may act on is worth a warning. */
    if (memory->dispute && memory->rule->loaded_at_start)
        return true;
    contender->shared = count_shared(selection, &contender->hit);
    if (is_lost_in_the_crowd(selection, contender, best))
        return false;
    if (contender == best)
        return is_fair_match(&best->hit) || !is_coincidence(selection, best);
    if (is_coincidence(selection, contender))
        return false;

    double share = contender->shared >= best->shared ? WITH_THE_SAME_WORDS : NEARLY_BEST;

    return contender->hit.score >= best->hit.score * share;
}

/* The first live claim, or NULL. */
static struct contender *find_best(struct selection *selection, const struct composer *composer,
                                   struct prompt_source *source)
{
    ARRAY_EACH (best, selection) {
        struct prompt_item item = {source, best->hit.memory, .relevance = best->relevance};

        if (item.memory->dead)
            continue;
        best->shared = count_shared(selection, &best->hit);
        if (is_fair_match(&best->hit))
            best->relevance = fmax(best->relevance, ON_TOPIC);
        /* An index line only points to what is worth telling. */
        selection->best_is_loaded = composer->request->agent.loads_files &&
                                    item.memory->claim->form != CLAIM_INDEX_LINE &&
                                    loaded_by_agent(composer, &item);
        return best;
    }
    return NULL;
}

static void choose(struct hits *out, struct selection *selection, const struct contender *best,
                   double threshold)
{
    double later = 0; /* the highest relevance among the live claims kept so far */
    bool *is_kept = arena_array(selection->arena, selection->count, sizeof *is_kept);

    /* From the last to the first, so that the best knows whether a weaker one has got in. */
    for (size_t i = selection->count; i--;) {
        struct contender *contender = &selection->items[i];

        is_kept[i] = contender->relevance >= threshold - 1e-9;
        if (is_kept[i] && best && threshold >= ON_TOPIC)
            is_kept[i] = earns_its_place(selection, contender, best);
        is_kept[i] |= contender == best && later > 0;
        if (is_kept[i] && !contender->hit.memory->dead)
            later = contender->relevance = fmax(contender->relevance, later);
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
    struct relevant_search search;
    struct error *err = relevant_search(&search, arena, vault, composer->request->message,
                                        &(struct filter){.all = true});

    *out = (struct hits){0};
    if (err || !search.hits.count)
        return err;
    selection.language = language_of_text(span_of(search.message));
    selection.stems = stems_of(&selection, search.message);
    selection.is_crowded = search.hits.count >= RELEVANT_CANDIDATES;
    ARRAY_EACH (hit, &search.hits)
        if (hit->memory->claim)
            add_contender(&selection, (struct contender){*hit, .relevance = hit_relevance(
                                                                   arena, search.topics, hit)});
    choose(out, &selection, find_best(&selection, composer, source), threshold);
    return index_error(vault->index);
}
