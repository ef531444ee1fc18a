#include "memory/graph.h"

#include "index/outcomes.h"
#include "index/references.h"
#include "memory/graph_cache.h"
#include "memory/rewind.h"

#include <assert.h>

enum { MOST_KEPT_NOTES = 64 };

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
    vault_warn_of(vault,
                  vault_read_ledger(&declared->ledger, graph->arena, vault, VAULT_LEDGER_ID));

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
    vault_warn_of(days[0], vault_read_ledger(&whole, scratch, &unwound, id));
    for (size_t i = 0; i < count; i++) {
        struct belief_graph *graph = find_graph(days[i]);

        vault_warn_of(days[i], rewind_ledger(&ledger, scratch, days[i], id, whole));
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

struct belief_graph *graph_of(struct vault *vault)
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

static const char *name_pair(struct arena *arena, const char *one_hash, const char *other_hash)
{
    if (strcmp(one_hash, other_hash) > 0)
        return arena_printf(arena, "%s %s", other_hash, one_hash);
    return arena_printf(arena, "%s %s", one_hash, other_hash);
}

const char *conflict_pair_hash(struct arena *arena, const struct memory *a, const struct memory *b)
{
    return name_pair(arena, a->text_hash, b->text_hash);
}

const struct entry *conflict_dismissal(struct arena *arena, struct vault *vault,
                                       const struct memory *a, const struct memory *b)
{
    const struct map *dismissals = &graph_declarations(vault)->dismissals;
    const struct entry *entry = map_get(dismissals, conflict_pair_hash(arena, a, b));

    if (entry || !dismissals->count)
        return entry;

    /* Format 1 named a pair by its words as they were typed. */
    return map_get(dismissals, name_pair(arena, text_hash_as_typed(arena, a->text),
                                         text_hash_as_typed(arena, b->text)));
}

static void drop_at_hand(void *graph)
{
    ((struct belief_graph *)graph)->at_hand = (struct map){0};
}

void graph_keep_at_hand(struct vault *vault, struct arena *arena, const struct memory *memory)
{
    struct belief_graph *graph = graph_of(vault);

    assert(memory->id);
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
