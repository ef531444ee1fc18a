/* A memory's projection, which follows its premises and rivals through the rest of the vault. */
#include "memory/graph_cache.h"

static bool needs_lost_premise(struct vault *vault, const struct contribution *support)
{
    struct belief_graph *graph = graph_of(vault);
    const json_t *reference;
    size_t i;

    json_array_foreach (json_object_get(support->entry, "premises"), i, reference) {
        struct memory *premise;

        graph->following = true;
        vault_warn_of(vault, graph_follow(&premise, &graph->note_cache, reference));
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

struct linked_belief {
    const struct memory *memory;
    struct belief *belief;
};

/* Copies of the beliefs that one projection reaches, linked to each other. */
struct belief_linker {
    struct vault *vault;
    struct belief_graph *graph;
    struct arena *arena;
    struct map beliefs;
    struct {
        ARRAY_OF(struct linked_belief);
    } copies;
};

static struct belief *add_copy(struct belief_linker *linker, const struct memory *memory)
{
    struct belief *belief = arena_alloc(linker->arena, sizeof *belief);

    *belief = memory->belief;
    belief->id = memory->id;
    belief->items = NULL;
    belief->count = belief->capacity = 0;
    ARRAY_EACH (item, &memory->belief)
        ARRAY_PUSH(linker->arena, belief, *item);
    map_put(&linker->beliefs, linker->arena, text_or(memory->id, ""), belief);
    ARRAY_PUSH(linker->arena, &linker->copies, (struct linked_belief){memory, belief});
    return belief;
}

static const struct belief *belief_at(struct belief_linker *linker, const json_t *reference)
{
    const char *id = json_get_text(reference, "id");
    const struct memory *first = linker->copies.items->memory;
    const struct memory *memory =
        text_equal(id, first->id) ? first : map_get(&linker->graph->at_hand, id);
    struct memory *found = NULL;

    if (!memory) {
        vault_warn_of(linker->vault, graph_follow(&found, &linker->graph->note_cache, reference));
        memory = found;
    }
    if (!memory || !memory_has_hash(memory, json_get_text(reference, "words")))
        return NULL;

    const struct belief *known = map_get(&linker->beliefs, id);

    return known ? known : add_copy(linker, memory);
}

static bool is_rivalry(const struct entry *entry, const struct memory *memory)
{
    return entry_is_link(entry, memory) &&
           text_equal(json_get_text(entry->json, "relation"), RELATION_CONTRADICTS);
}

static void link_premises_and_rivals(struct belief_linker *linker, struct linked_belief copy)
{
    struct map rivals = {0};

    ARRAY_EACH (item, copy.belief) {
        const json_t *premise;
        size_t i;

        json_array_foreach (json_object_get(item->entry, "premises"), i, premise)
            ARRAY_PUSH(linker->arena, &item->premises, belief_at(linker, premise));
    }
    ARRAY_EACH (entry, &copy.memory->ledger) {
        const struct belief *rival = is_rivalry(entry, copy.memory)
                                         ? belief_at(linker, json_object_get(entry->json, "to"))
                                         : NULL;

        if (!rival || rival == copy.belief || rival->superseded || rival->rejected ||
            map_get(&rivals, rival->id))
            continue;
        map_put(&rivals, linker->arena, rival->id, rival);
        ARRAY_PUSH(linker->arena, &copy.belief->rivals, rival);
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
static const struct belief *link_reachable(struct belief_linker *linker,
                                           const struct memory *memory)
{
    const struct belief *belief = add_copy(linker, memory);

    linker->graph->following = true;
    link_premises_and_rivals(linker, linker->copies.items[0]);

    bool deep = false;

    ARRAY_EACH (copy, &linker->copies)
        deep |= has_premises(copy->belief);
    for (size_t i = 1; deep && i < linker->copies.count; i++)
        link_premises_and_rivals(linker, linker->copies.items[i]);
    linker->graph->following = false;
    return belief;
}

static bool has_premises_or_rivals(const struct memory *memory)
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
    vault_warn_of(vault, find_by_text(&same_text, &graph->note_cache, memory->text));
    graph->following = false;
    ARRAY_EACH (twin, &same_text) {
        const struct entry *death = ledger_latest(&(*twin)->ledger, ENTRY_RETRACTION, NULL);

        if ((*twin)->dead && text_equal(memory_holder(*twin), HOLDER_SELF) && death &&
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

    struct belief_linker linker = {vault, graph, .arena = arena_new()};
    const struct belief *belief = graph->following || !has_premises_or_rivals(memory)
                                      ? &memory->belief
                                      : link_reachable(&linker, memory);
    struct projection projection = belief_project(linker.arena, belief, vault->today);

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
    arena_free(linker.arena);
}
