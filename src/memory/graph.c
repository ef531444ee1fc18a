#include "memory/graph.h"

#include "index/outcomes.h"
#include "index/references.h"
#include "memory/rewind.h"

enum { MOST_KEPT_NOTES = 64 };

struct belief_graph {
    struct arena *arena;
    uint64_t generation; /* of the index that it was read from */
    struct declarations declarations;
    struct note_cache note_cache; /* with an arena of its own */
    struct map at_hand;
    struct map buried;         /* the text hashes of the claims in tombstones */
    int64_t until;             /* as in the vault that it was read from */
    struct belief_graph *next; /* for a copy of the vault that is rewound to another day */
    bool following; /* the notes that are loading are wanted only as premises and rivals */
};

static void forget(struct belief_graph *graph)
{
    arena_free(graph->note_cache.arena);
    arena_free(graph->arena);
    *graph = (struct belief_graph){.until = graph->until, .next = graph->next};
}

void graph_forget(struct vault *vault)
{
    for (struct belief_graph *graph = vault->index ? vault->index->graph : NULL; graph;
         graph = graph->next)
        forget(graph);
}

static void release(void *graph)
{
    forget(graph);
}

static void warn_of(struct vault *vault, struct error *err)
{
    if (err)
        vault_warn(vault, "%s", err->message);
    error_free(err);
}

static struct belief_graph *find_graph(struct vault *vault)
{
    struct belief_graph **link = &vault->index->graph;

    while (*link && (*link)->until != vault->until)
        link = &(*link)->next;
    if (!*link) {
        *link = arena_alloc(vault->arena, sizeof **link);
        (*link)->until = vault->until;
        arena_defer(vault->arena, release, *link);
    }
    return *link;
}

static void read_declarations(struct belief_graph *graph, struct vault *vault)
{
    struct declarations *declared = &graph->declarations;

    forget(graph);
    graph->arena = arena_new();
    graph->generation = vault->index->generation;
    graph->note_cache = (struct note_cache){.arena = arena_new(), .vault = vault};
    warn_of(vault, vault_read_ledger(&declared->ledger, graph->arena, vault, VAULT_LEDGER_ID));

    struct strings buried = index_buried_texts(graph->arena, vault->index);

    ARRAY_EACH (text_hash, &buried)
        map_put(&graph->buried, graph->arena, *text_hash, *text_hash);
    sources_read(&declared->sources, graph->arena, &declared->ledger);
    vocabulary_read(&declared->vocabulary, graph->arena, &declared->ledger);
    ARRAY_EACH (entry, &declared->ledger) {
        const char *pair = json_get_text(entry->json, "pair");

        if (entry->withdrawn)
            continue;
        if (pair && text_equal(entry->type, ENTRY_DISMISSAL))
            map_put(&declared->dismissals, graph->arena, pair, entry);
        if (!text_equal(entry->type, ENTRY_REPORTED))
            continue;

        struct strings pairs = json_strings(graph->arena, json_object_get(entry->json, "pairs"));

        ARRAY_EACH (reported, &pairs)
            map_put(&declared->reported, graph->arena, *reported, entry);
    }
}

static void add_past_outcomes(struct vault *const *days, size_t count, const char *id)
{
    struct arena *scratch = arena_new();
    struct vault unwound = *days[0];
    struct ledger whole, ledger;

    unwound.until = INT64_MAX;
    warn_of(days[0], vault_read_ledger(&whole, scratch, &unwound, id));
    for (size_t i = 0; i < count; i++) {
        struct belief_graph *graph = find_graph(days[i]);

        warn_of(days[i], rewind_ledger(&ledger, scratch, days[i], id, whole));
        sources_add_outcomes(&graph->declarations.sources, graph->arena,
                             ledger_outcomes(scratch, &ledger), 1);
    }
    arena_free(scratch);
}

/* The index knows only how things turned out by today. */
void graph_read_past(struct vault *const *days, size_t count)
{
    struct arena *scratch = arena_new();
    struct strings ids = outcomes_ledgers(scratch, &days[0]->index->db);

    for (size_t i = 0; i < count; i++)
        read_declarations(find_graph(days[i]), days[i]);
    ARRAY_EACH (id, &ids)
        add_past_outcomes(days, count, *id);
    arena_free(scratch);
}

static struct belief_graph *graph_of(struct vault *vault)
{
    struct belief_graph *graph = find_graph(vault);

    if (graph->arena && graph->generation == vault->index->generation)
        return graph;
    if (vault->until != INT64_MAX) {
        graph_read_past(&vault, 1);
        return graph;
    }
    read_declarations(graph, vault);
    outcomes_load(&graph->declarations.sources, graph->arena, &vault->index->db);
    return graph;
}

void graph_shed(struct vault *vault)
{
    struct note_cache *note_cache = &graph_of(vault)->note_cache;

    if (note_cache->loaded_notes.count <= MOST_KEPT_NOTES)
        return;
    arena_free(note_cache->arena);
    *note_cache = (struct note_cache){.arena = arena_new(), .vault = note_cache->vault};
}

const struct declarations *graph_declarations(struct vault *vault)
{
    return &graph_of(vault)->declarations;
}

const char *conflict_pair_hash(struct arena *arena, const struct memory *a, const struct memory *b)
{
    if (strcmp(a->text_hash, b->text_hash) > 0)
        return conflict_pair_hash(arena, b, a);
    return arena_printf(arena, "%s %s", a->text_hash, b->text_hash);
}

const struct entry *conflict_dismissal(struct arena *arena, struct vault *vault,
                                       const struct memory *a, const struct memory *b)
{
    const struct map *dismissals = &graph_declarations(vault)->dismissals;
    const struct entry *entry = map_get(dismissals, conflict_pair_hash(arena, a, b));

    if (entry || !dismissals->count)
        return entry;

    /* Format 1 named a pair by its words as they were typed. */
    const struct memory first = {.text_hash = text_hash_as_typed(arena, a->text)};
    const struct memory second = {.text_hash = text_hash_as_typed(arena, b->text)};

    return map_get(dismissals, conflict_pair_hash(arena, &first, &second));
}

static void drop_at_hand(void *graph)
{
    ((struct belief_graph *)graph)->at_hand = (struct map){0};
}

void graph_keep_at_hand(struct vault *vault, struct arena *arena, const struct memory *memory)
{
    struct belief_graph *graph = graph_of(vault);

    if (!graph->at_hand.count)
        arena_defer(arena, drop_at_hand, graph);

    map_put(&graph->at_hand, graph->arena, memory->id, memory);
}

bool entry_is_link(const struct entry *entry, const struct memory *memory)
{
    return !entry->withdrawn && text_equal(entry->text_hash, memory->text_hash) &&
           (text_equal(entry->type, ENTRY_LINK) || text_equal(entry->type, ENTRY_ALTERNATIVE));
}

json_t *graph_reference(const struct memory *memory)
{
    return json_pack("{ssss}", "id", memory->id, "words", memory->text_hash);
}

struct error *graph_follow(struct memory **out, struct note_cache *note_cache,
                           const json_t *reference)
{
    const char *id = json_get_text(reference, "id");
    struct error *err = id ? find_id(out, note_cache, id) : NULL;

    if (err || !id || (*out && !memory_has_hash(*out, json_get_text(reference, "words"))))
        *out = NULL;
    return err;
}

const struct entry *graph_link_between(const struct memory *from, const struct memory *to,
                                       const char *relation)
{
    ARRAY_EACH (entry, &from->ledger) {
        const json_t *target = json_object_get(entry->json, "to");

        if (entry_is_link(entry, from) && to->id &&
            text_equal(json_get_text(target, "id"), to->id) &&
            memory_has_hash(to, json_get_text(target, "words")) &&
            (!relation || text_equal(json_get_text(entry->json, "relation"), relation)))
            return entry;
    }
    return NULL;
}

static bool needs_lost_premise(struct vault *vault, const struct contribution *support)
{
    struct belief_graph *graph = graph_of(vault);
    const json_t *reference;
    size_t i;

    json_array_foreach (json_object_get(support->entry, "premises"), i, reference) {
        struct memory *premise;

        graph->following = true;
        warn_of(vault, graph_follow(&premise, &graph->note_cache, reference));
        graph->following = false;
        if (!premise || premise->dead)
            return true;
    }
    return false;
}

enum footing graph_footing(struct vault *vault, const struct memory *memory)
{
    bool last_is_lost = false, has_other_support = false;

    if (memory->counts_as == VERIFIED_MEASURED)
        return FOOTING_FIRM;
    ARRAY_EACH (item, &memory->belief) {
        if (item->against)
            continue;
        if (item->entry && needs_lost_premise(vault, item)) {
            last_is_lost = true;
        } else if (contribution_is_derived(item) || item->verified != VERIFIED_INFERRED) {
            /* A stamp with no entry behind it may be older than the derivation. */
            if (item->entry)
                last_is_lost = false;
            has_other_support = true;
        }
    }
    if (!last_is_lost)
        return FOOTING_FIRM;
    return has_other_support ? FOOTING_SHAKEN : FOOTING_LOST;
}

struct strand {
    const struct memory *memory;
    struct belief *belief;
};

/* Copies of the beliefs that one projection reaches, tied to each other. */
struct graph_weaver {
    struct vault *vault;
    struct belief_graph *graph;
    struct arena *arena;
    struct map beliefs;
    struct {
        ARRAY_OF(struct strand);
    } strands;
};

static struct belief *add_strand(struct graph_weaver *weaver, const struct memory *memory)
{
    struct belief *belief = arena_alloc(weaver->arena, sizeof *belief);

    *belief = memory->belief;
    belief->id = memory->id;
    belief->items = NULL;
    belief->count = belief->capacity = 0;
    ARRAY_EACH (item, &memory->belief)
        ARRAY_PUSH(weaver->arena, belief, *item);
    map_put(&weaver->beliefs, weaver->arena, text_or(memory->id, ""), belief);
    ARRAY_PUSH(weaver->arena, &weaver->strands, (struct strand){memory, belief});
    return belief;
}

static const struct belief *belief_at(struct graph_weaver *weaver, const json_t *reference)
{
    const char *id = json_get_text(reference, "id");
    const struct memory *first = weaver->strands.items->memory;
    const struct memory *memory =
        text_equal(id, first->id) ? first : map_get(&weaver->graph->at_hand, id);
    struct memory *found = NULL;

    if (!memory) {
        warn_of(weaver->vault, graph_follow(&found, &weaver->graph->note_cache, reference));
        memory = found;
    }
    if (!memory || !memory_has_hash(memory, json_get_text(reference, "words")))
        return NULL;

    const struct belief *known = map_get(&weaver->beliefs, id);

    return known ? known : add_strand(weaver, memory);
}

static bool is_rivalry(const struct entry *entry, const struct memory *memory)
{
    return entry_is_link(entry, memory) &&
           text_equal(json_get_text(entry->json, "relation"), RELATION_CONTRADICTS);
}

static void tie(struct graph_weaver *weaver, struct strand strand)
{
    struct map rivals = {0};

    ARRAY_EACH (item, strand.belief) {
        const json_t *premise;
        size_t i;

        json_array_foreach (json_object_get(item->entry, "premises"), i, premise)
            ARRAY_PUSH(weaver->arena, &item->premises, belief_at(weaver, premise));
    }
    ARRAY_EACH (entry, &strand.memory->ledger) {
        const struct belief *rival = is_rivalry(entry, strand.memory)
                                         ? belief_at(weaver, json_object_get(entry->json, "to"))
                                         : NULL;

        if (!rival || rival == strand.belief || rival->superseded || rival->rejected ||
            map_get(&rivals, rival->id))
            continue;
        map_put(&rivals, weaver->arena, rival->id, rival);
        ARRAY_PUSH(weaver->arena, &strand.belief->rivals, rival);
    }
}

static bool has_premises(const struct belief *belief)
{
    ARRAY_EACH (item, belief)
        if (contribution_is_derived(item))
            return true;
    return false;
}

/* A rival's own rivals matter only where it is also a premise. */
static const struct belief *weave(struct graph_weaver *weaver, const struct memory *memory)
{
    const struct belief *belief = add_strand(weaver, memory);

    weaver->graph->following = true;
    tie(weaver, weaver->strands.items[0]);

    bool deep = false;

    ARRAY_EACH (strand, &weaver->strands)
        deep |= has_premises(strand->belief);
    for (size_t i = 1; deep && i < weaver->strands.count; i++)
        tie(weaver, weaver->strands.items[i]);
    weaver->graph->following = false;
    return belief;
}

static bool is_tied(const struct memory *memory)
{
    ARRAY_EACH (entry, &memory->ledger)
        if (is_rivalry(entry, memory))
            return true;
    return has_premises(&memory->belief);
}

/* `add` refuses buried words, so one that it wrote was forced, or measured at the time. */
static bool was_let_back(const struct memory *memory)
{
    ARRAY_EACH (entry, &memory->ledger)
        if (!entry->withdrawn && text_equal(entry->type, ENTRY_ASSERTION) &&
            !json_get_flag(entry->json, "adopted", false))
            return true;
    return memory->stated == VERIFIED_MEASURED;
}

/* "Port: 8080" means something else under each heading and in each note. */
static bool means_the_same(const struct memory *live, const struct memory *tombstone)
{
    enum { FEWEST_SPACES_IN_SENTENCE = 3 };
    const char *context = text_or(json_get_text(tombstone->stamp, STAMP_CONTEXT), "");
    const char *origin = text_or(json_get_text(tombstone->stamp, STAMP_ORIGIN), tombstone->path);
    size_t spaces = 0;

    if (json_object_size(live->scope) + json_object_size(tombstone->scope) &&
        !json_equal(live->scope, tombstone->scope))
        return false;
    if (*context && *memory_context(live) && !text_equal(context, memory_context(live)))
        return false;
    for (const char *at = live->text; *at; at++)
        spaces += *at == ' ';
    return spaces >= FEWEST_SPACES_IN_SENTENCE || text_equal(origin, live->path);
}

static bool has_rejected_words(struct belief_graph *graph, struct vault *vault,
                               const struct memory *memory)
{
    struct memories same_text = {0};

    if (memory->dead || graph->following || !map_get(&graph->buried, memory->text_hash) ||
        !text_equal(memory_holder(memory), HOLDER_SELF) || was_let_back(memory))
        return false;
    graph->following = true;
    warn_of(vault, find_by_text(&same_text, &graph->note_cache, memory->text));
    graph->following = false;
    ARRAY_EACH (twin, &same_text) {
        const struct entry *death = ledger_latest(&(*twin)->ledger, ENTRY_RETRACTION, NULL);

        if ((*twin)->dead && text_equal(memory_holder((*twin)), HOLDER_SELF) && death &&
            json_get_flag(death->json, ENTRY_PINS, false) && means_the_same(memory, *twin))
            return true;
    }
    return false;
}

void graph_project(struct memory *memory, struct arena *arena, struct vault *vault)
{
    struct belief_graph *graph = graph_of(vault);

    belief_apply_sources(&memory->belief, arena, &graph->declarations.sources);
    memory->rivals = (struct strings){0};
    memory->belief.rejected |= has_rejected_words(graph, vault, memory);

    struct graph_weaver weaver = {vault, graph, .arena = arena_new()};
    const struct belief *belief =
        graph->following || !is_tied(memory) ? &memory->belief : weave(&weaver, memory);
    struct projection projection = belief_project(weaver.arena, belief, vault->today);

    memory->projection = projection;
    memory->projection.weighings = (struct weighings){
        arena_array(arena, belief->count, sizeof(struct weighing)), 0, belief->count};
    ARRAY_EACH (weighing, &projection.weighings) {
        weighing->contribution = memory->belief.items + (weighing->contribution - belief->items);
        weighing->group = arena_strdup(arena, weighing->group);
        ARRAY_PUSH(arena, &memory->projection.weighings, *weighing);
    }
    ARRAY_EACH (rival, &belief->rivals)
        ARRAY_PUSH(arena, &memory->rivals, arena_strdup(arena, (*rival)->id));
    arena_free(weaver.arena);
}
