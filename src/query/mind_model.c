#include "query/mind_model.h"

#include "memory/list.h"
#include "query/views.h"
#include "search/relevance.h"

#include <string.h>

struct mind_counter {
    struct arena *arena;
    struct vault *vault;
    struct minds minds;
    struct memories states; /* of every mind, dead and lapsed ones too */
};

static bool is_state(const struct memory *memory, const void *context)
{
    (void)context;
    return memory->is_state && memory->claim && !memory->unborn;
}

static struct error *mind_counter_open(struct mind_counter *out, struct arena *arena,
                                       struct vault *vault)
{
    *out = (struct mind_counter){arena, vault, .states = {0}};

    struct error *err = query_minds(&out->minds, arena, vault);

    return err ? err
               : query_walk(&out->states, arena, vault,
                            (struct walk){is_state, .watched_only = true});
}

/* An alias may have been declared after a state was written under it. */
static struct strings chain_of(const struct mind_counter *counts, const struct memory *memory)
{
    struct strings chain = keys_chain(counts->arena, memory->stamp);

    ARRAY_EACH (name, &chain)
        *name = minds_resolve(counts->arena, &counts->minds, *name);
    return chain;
}

static const char *chain_from(const struct mind_counter *counts, const struct memory *memory,
                              size_t first)
{
    struct strings chain = chain_of(counts, memory);

    return strings_join(counts->arena,
                        &(struct strings){chain.items + first, chain.count - first, 0}, "\n");
}

static struct error *states_of(struct memories *out, const char **name,
                               const struct mind_counter *counts)
{
    bool is_named = false;

    *name = minds_resolve(counts->arena, &counts->minds, *name);
    *out = (struct memories){0};
    ARRAY_EACH (state, &counts->states) {
        struct strings chain = chain_of(counts, *state);

        is_named |= strings_contain(&chain, *name);
        if (text_equal(chain.items[0], *name))
            ARRAY_PUSH(counts->arena, out, *state);
    }
    if (is_named || text_equal(*name, HOLDER_SELF) ||
        minds_find(counts->arena, &counts->minds, *name))
        return NULL;
    return error_new(ERROR_MISSING, "no mind is called '%s'; see 'doxa mind list'", *name);
}

static bool is_about(const struct mind_counter *counts, const struct memory *state,
                     const char *other)
{
    struct strings chain = chain_of(counts, state),
                   words =
                       text_split(counts->arena, text_slug_whole(counts->arena, state->text), '-');

    other = minds_resolve(counts->arena, &counts->minds, other);
    chain.items[0] = NULL;
    ARRAY_EACH (word, &words)
        ARRAY_PUSH(counts->arena, &chain, minds_resolve(counts->arena, &counts->minds, *word));
    return strings_contain(&chain, other);
}

static bool is_among(const struct hits *hits, const struct memory *memory)
{
    ARRAY_EACH (hit, hits)
        if (hit->line == memory->line && text_equal(hit->memory->path, memory->path))
            return true;
    return false;
}

static int by_level(const void *a, const void *b)
{
    const struct memory *first = *(const struct memory *const *)a,
                        *second = *(const struct memory *const *)b;
    int order = COMPARE(first->attribution.level, second->attribution.level);

    order = order ? order : COMPARE(second->attribution.confidence, first->attribution.confidence);
    return order ? order : strcmp(first->text, second->text);
}

static void add_pair(struct conflicts *pairs, struct arena *arena, const struct view *a,
                     const struct view *b, struct finding finding)
{
    ARRAY_PUSH(arena, pairs,
               (struct conflict){.a = (struct memory *)a->memory,
                                 .b = (struct memory *)b->memory,
                                 .finding = finding});
}

static void find_contradictions(struct mind_model *model, const struct mind_counter *counts)
{
    struct views views = views_of(counts->arena, counts->vault, &model->states);

    ARRAY_EACH (view, &views) {
        for (const struct view *earlier = views.items; earlier < view; earlier++) {
            struct finding finding = views_compare(earlier, view);

            if (finding.level >= CONFLICT_POSSIBLE &&
                text_equal(chain_from(counts, view->memory, 0),
                           chain_from(counts, earlier->memory, 0)))
                add_pair(&model->contradictions, counts->arena, earlier, view, finding);
        }
    }
}

static struct error *model_mind(struct mind_model *out, const struct mind_counter *counts,
                                const struct mind_request *request)
{
    struct arena *arena = counts->arena;
    struct memories all;
    struct hits on_topic = {0};
    struct error *err;

    *out = (struct mind_model){.name = request->name};
    if ((err = states_of(&all, &out->name, counts)) ||
        (request->topic && (err = query_relevant(&on_topic, arena, counts->vault, request->topic,
                                                 &(struct filter){.holder = out->name}, ON_TOPIC))))
        return err;
    out->known = minds_find(arena, &counts->minds, out->name);
    ARRAY_EACH (state, &all)
        if (memory_is_held(*state) &&
            (!request->about || is_about(counts, *state, request->about)) &&
            (!request->topic || is_among(&on_topic, *state)))
            ARRAY_PUSH(arena, &out->states, *state);
    ARRAY_SORT(&out->states, by_level);
    find_contradictions(out, counts);
    return NULL;
}

struct error *query_mind(struct mind_model *out, struct arena *arena, struct vault *vault,
                         const struct mind_request *request)
{
    struct mind_counter counts;
    struct error *err = mind_counter_open(&counts, arena, vault);

    return err ? err : model_mind(out, &counts, request);
}

/* The agent holds its own plain memories, and whoever told it one holds that too. */
static bool is_plain_and_wanted(const struct memory *memory, const void *with_own)
{
    return !memory->is_state && memory_is_held(memory) &&
           (*(const bool *)with_own || json_object_get(memory->stamp, STAMP_SOURCE));
}

static void file_under(struct map *by_chain, struct arena *arena, const char *chain,
                       const struct memory *memory)
{
    struct memories *held = map_ensure(by_chain, arena, chain, sizeof *held);

    ARRAY_PUSH(arena, held, memory);
}

static struct error *file_by_chain(struct map *by_chain, const struct mind_counter *counts,
                                   bool with_own)
{
    struct memories plain;
    struct error *err =
        query_walk(&plain, counts->arena, counts->vault,
                   (struct walk){is_plain_and_wanted, &with_own, .watched_only = !with_own});

    ARRAY_EACH (state, &counts->states)
        if (memory_is_held(*state))
            file_under(by_chain, counts->arena, chain_from(counts, *state, 0), *state);
    ARRAY_EACH (memory, &plain) {
        const char *source =
            minds_resolve(counts->arena, &counts->minds,
                          text_or(json_get_text((*memory)->stamp, STAMP_SOURCE), HOLDER_SELF));

        /* What the agent is only said to believe is not what it believes. */
        if ((*memory)->counts_as == VERIFIED_INFERRED)
            continue;
        file_under(by_chain, counts->arena, HOLDER_SELF, *memory);
        if (!text_equal(source, HOLDER_SELF))
            file_under(by_chain, counts->arena, source, *memory);
    }
    return err;
}

static void compare_reading(struct readings *out, struct arena *arena, const struct view *reading,
                            const struct views *held)
{
    ARRAY_EACH (actual, held) {
        struct finding finding = views_compare(reading, actual);

        if (finding.level)
            add_pair(finding.level == CONFLICT_DUPLICATE ? &out->accurate : &out->mistaken, arena,
                     reading, actual, finding);
    }
}

struct error *query_misreadings(struct readings *out, struct arena *arena, struct vault *vault,
                                const char *name)
{
    struct memories nested = {0}, unused;
    struct map by_chain = {0}, read = {0};
    struct mind_counter counts;
    bool reads_agent = false;
    struct error *err;

    *out = (struct readings){0};
    if ((err = mind_counter_open(&counts, arena, vault)) ||
        (name && (err = states_of(&unused, &name, &counts))))
        return err;
    ARRAY_EACH (state, &counts.states) {
        struct strings chain = chain_of(&counts, *state);

        if (chain.count < 2 || !memory_is_held(*state) ||
            (name && !text_equal(chain.items[0], name) && !text_equal(chain.items[1], name)))
            continue;
        ARRAY_PUSH(arena, &nested, *state);
        reads_agent |= text_equal(chain_from(&counts, *state, 1), HOLDER_SELF);
    }
    if ((err = file_by_chain(&by_chain, &counts, reads_agent)))
        return err;

    struct views readings = views_of(arena, vault, &nested);

    ARRAY_EACH (reading, &readings) {
        const char *chain = chain_from(&counts, reading->memory, 1);
        struct views *held = map_get(&read, chain);

        if (!held && map_get(&by_chain, chain)) {
            map_put(&read, arena, chain, held = arena_alloc(arena, sizeof *held));
            *held = views_of(arena, vault, map_get(&by_chain, chain));
        }
        if (held)
            compare_reading(out, arena, reading, held);
    }
    return NULL;
}

json_t *state_condition(struct arena *arena, const struct memory *state)
{
    const char *subject = json_get_text(state->stamp, STAMP_SUBJECT),
               *predicate = json_get_text(state->stamp, STAMP_PREDICATE);
    const char *object = subject && predicate ? json_get_text(state->stamp, STAMP_OBJECT) : NULL;
    struct strings key = keys_chain(arena, state->stamp);

    ARRAY_PUSH(arena, &key, state_kind(state->kind));
    ARRAY_PUSH(arena, &key, text_slug_whole(arena, object ? subject : state->text));
    if (object)
        ARRAY_PUSH(arena, &key, text_slug_whole(arena, predicate));
    return json_own(arena,
                    json_pack("{sosososssoso}", "key", json_text(strings_join(arena, &key, ".")),
                              "value", object ? json_text(object) : json_true(), "confidence",
                              json_rounded(state->attribution.confidence), "dimension",
                              state_kind(state->kind), "text", json_text(state->text), "id",
                              json_text(state->id)));
}

static struct error *count_patterns(struct mind_patterns *out, const struct mind_counter *counts,
                                    const char *name)
{
    struct memories states;
    struct error *err;

    *out = (struct mind_patterns){0};
    if ((err = states_of(&states, &name, counts)))
        return err;
    ARRAY_EACH (item, &states) {
        const struct memory *state = *item;
        size_t against = 0;

        if (!text_equal(state_kind(state->kind), "belief"))
            continue;
        ARRAY_EACH (contribution, &state->belief)
            against += contribution->against;
        out->beliefs++;
        out->held += memory_is_held(state);
        out->strengthened += state->belief.count - against > 1;
        out->contradicted += against || memory_superseded_by(state) || state->rivals.count;
        out->abandoned += state->dead;
        out->events += state->belief.count + state->dead;
    }
    return NULL;
}

struct error *query_mind_patterns(struct mind_patterns *out, struct arena *arena,
                                  struct vault *vault, const char *name)
{
    struct mind_counter counts;
    struct error *err = mind_counter_open(&counts, arena, vault);

    return err ? err : count_patterns(out, &counts, name);
}

struct error *query_portraits(struct portraits *out, struct arena *arena, struct vault *vault)
{
    struct strings names = {0};
    struct mind_counter counts;
    struct error *err = mind_counter_open(&counts, arena, vault);

    *out = (struct portraits){0};
    if (err)
        return err;
    ARRAY_EACH (mind, &counts.minds)
        ARRAY_PUSH(arena, &names, mind->name);
    ARRAY_EACH (state, &counts.states)
        ARRAY_PUSH(arena, &names, chain_of(&counts, *state).items[0]);
    strings_sort_unique(&names);
    ARRAY_EACH (name, &names) {
        struct portrait portrait;

        if ((err = model_mind(&portrait.model, &counts, &(struct mind_request){.name = *name})) ||
            (err = count_patterns(&portrait.patterns, &counts, *name)))
            return err;
        ARRAY_PUSH(arena, out, portrait);
    }
    return NULL;
}
