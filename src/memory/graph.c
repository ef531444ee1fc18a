#include "memory/graph.h"

#include "index/outcomes.h"
#include "memory/rewind.h"

enum { MOST_KEPT_SHEETS = 64 };

struct web {
    struct arena *arena;
    uint64_t generation; /* of the index that it was read from */
    struct declarations declarations;
    struct shelf shelf; /* with an arena of its own */
    struct map at_hand;
    int64_t until;    /* as in the vault that it was read from */
    struct web *next; /* for a copy of the vault that is rewound to another day */
    bool following;   /* the notes that are loading are wanted only as premises and rivals */
};

static void forget(struct web *web)
{
    arena_free(web->shelf.arena);
    arena_free(web->arena);
    *web = (struct web){.until = web->until, .next = web->next};
}

void web_forget(struct vault *vault)
{
    for (struct web *web = vault->index ? vault->index->web : NULL; web; web = web->next)
        forget(web);
}

static void release(void *web)
{
    forget(web);
}

static void warn_of(struct vault *vault, struct error *err)
{
    if (err)
        vault_warn(vault, "%s", err->message);
    error_free(err);
}

static struct web *find_web(struct vault *vault)
{
    struct web **link = &vault->index->web;

    while (*link && (*link)->until != vault->until)
        link = &(*link)->next;
    if (!*link) {
        *link = arena_alloc(vault->arena, sizeof **link);
        (*link)->until = vault->until;
        arena_defer(vault->arena, release, *link);
    }
    return *link;
}

static void read_declarations(struct web *web, struct vault *vault)
{
    struct declarations *declared = &web->declarations;

    forget(web);
    web->arena = arena_new();
    web->generation = vault->index->generation;
    web->shelf = (struct shelf){.arena = arena_new(), .vault = vault};
    warn_of(vault, vault_read_ledger(&declared->ledger, web->arena, vault, VAULT_LEDGER_ID));
    sources_read(&declared->sources, web->arena, &declared->ledger);
    vocabulary_read(&declared->vocabulary, web->arena, &declared->ledger);
    ARRAY_EACH (entry, &declared->ledger)
        if (!entry->withdrawn && text_equal(entry->type, ENTRY_DISMISSAL) &&
            json_get_text(entry->json, "pair"))
            map_put(&declared->dismissals, web->arena, json_get_text(entry->json, "pair"), entry);
}

static void add_past_outcomes(struct vault *const *days, size_t count, const char *id)
{
    struct arena *scratch = arena_new();
    struct vault unwound = *days[0];
    struct ledger whole, ledger;

    unwound.until = INT64_MAX;
    warn_of(days[0], vault_read_ledger(&whole, scratch, &unwound, id));
    for (size_t i = 0; i < count; i++) {
        struct web *web = find_web(days[i]);

        warn_of(days[i], rewind_ledger(&ledger, scratch, days[i], id, whole));
        sources_add_outcomes(&web->declarations.sources, web->arena,
                             ledger_outcomes(scratch, &ledger), 1);
    }
    arena_free(scratch);
}

/* The index knows only how things turned out by today. */
void web_read_past(struct vault *const *days, size_t count)
{
    struct arena *scratch = arena_new();
    struct strings ids = outcomes_ledgers(scratch, &days[0]->index->db);

    for (size_t i = 0; i < count; i++)
        read_declarations(find_web(days[i]), days[i]);
    ARRAY_EACH (id, &ids)
        add_past_outcomes(days, count, *id);
    arena_free(scratch);
}

static struct web *web_of(struct vault *vault)
{
    struct web *web = find_web(vault);

    if (web->arena && web->generation == vault->index->generation)
        return web;
    if (vault->until != INT64_MAX) {
        web_read_past(&vault, 1);
        return web;
    }
    read_declarations(web, vault);
    outcomes_load(&web->declarations.sources, web->arena, &vault->index->db);
    return web;
}

void web_shed(struct vault *vault)
{
    struct shelf *shelf = &web_of(vault)->shelf;

    if (shelf->sheets.count <= MOST_KEPT_SHEETS)
        return;
    arena_free(shelf->arena);
    *shelf = (struct shelf){.arena = arena_new(), .vault = shelf->vault};
}

const struct declarations *web_declarations(struct vault *vault)
{
    return &web_of(vault)->declarations;
}

static void drop_at_hand(void *web)
{
    ((struct web *)web)->at_hand = (struct map){0};
}

void web_keep_at_hand(struct vault *vault, struct arena *arena, const struct memory *memory)
{
    struct web *web = web_of(vault);

    if (!web->at_hand.count)
        arena_defer(arena, drop_at_hand, web);

    map_put(&web->at_hand, web->arena, memory->id, memory);
}

bool entry_is_link(const struct entry *entry, const struct memory *memory)
{
    return !entry->withdrawn && text_equal(entry->words, memory->words) &&
           (text_equal(entry->type, ENTRY_LINK) || text_equal(entry->type, ENTRY_ALTERNATIVE));
}

json_t *web_reference(const struct memory *memory)
{
    return json_pack("{ssss}", "id", memory->id, "words", memory->words);
}

struct error *web_follow(struct memory **out, struct shelf *shelf, const json_t *reference)
{
    const char *id = json_get_text(reference, "id");
    struct error *err = id ? find_id(out, shelf, id) : NULL;

    if (err || !id || (*out && !text_equal((*out)->words, json_get_text(reference, "words"))))
        *out = NULL;
    return err;
}

const struct entry *web_link_between(const struct memory *from, const struct memory *to,
                                     const char *relation)
{
    ARRAY_EACH (entry, &from->ledger) {
        const json_t *target = json_object_get(entry->json, "to");

        if (entry_is_link(entry, from) && to->id &&
            text_equal(json_get_text(target, "id"), to->id) &&
            text_equal(json_get_text(target, "words"), to->words) &&
            (!relation || text_equal(json_get_text(entry->json, "relation"), relation)))
            return entry;
    }
    return NULL;
}

struct strand {
    const struct memory *memory;
    struct belief *belief;
};

/* Copies of the beliefs that one projection reaches, tied to each other. */
struct weaver {
    struct vault *vault;
    struct web *web;
    struct arena *arena;
    struct map beliefs;
    struct {
        ARRAY_OF(struct strand);
    } strands;
};

static struct belief *add_strand(struct weaver *weaver, const struct memory *memory)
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

static const struct belief *belief_at(struct weaver *weaver, const json_t *reference)
{
    const char *id = json_get_text(reference, "id");
    const struct memory *first = weaver->strands.items->memory;
    const struct memory *memory =
        text_equal(id, first->id) ? first : map_get(&weaver->web->at_hand, id);
    struct memory *found = NULL;

    if (!memory) {
        warn_of(weaver->vault, web_follow(&found, &weaver->web->shelf, reference));
        memory = found;
    }
    if (!memory || !text_equal(memory->words, json_get_text(reference, "words")))
        return NULL;

    const struct belief *known = map_get(&weaver->beliefs, id);

    return known ? known : add_strand(weaver, memory);
}

static bool is_rivalry(const struct entry *entry, const struct memory *memory)
{
    return entry_is_link(entry, memory) &&
           text_equal(json_get_text(entry->json, "relation"), RELATION_CONTRADICTS);
}

static void tie(struct weaver *weaver, struct strand strand)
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
static const struct belief *weave(struct weaver *weaver, const struct memory *memory)
{
    const struct belief *belief = add_strand(weaver, memory);

    weaver->web->following = true;
    tie(weaver, weaver->strands.items[0]);

    bool deep = false;

    ARRAY_EACH (strand, &weaver->strands)
        deep |= has_premises(strand->belief);
    for (size_t i = 1; deep && i < weaver->strands.count; i++)
        tie(weaver, weaver->strands.items[i]);
    weaver->web->following = false;
    return belief;
}

static bool is_tied(const struct memory *memory)
{
    ARRAY_EACH (entry, &memory->ledger)
        if (is_rivalry(entry, memory))
            return true;
    return has_premises(&memory->belief);
}

void web_project(struct memory *memory, struct arena *arena, struct vault *vault)
{
    struct web *web = web_of(vault);

    belief_apply_sources(&memory->belief, arena, &web->declarations.sources);
    memory->rivals = (struct strings){0};

    struct weaver weaver = {vault, web, .arena = arena_new()};
    const struct belief *belief =
        web->following || !is_tied(memory) ? &memory->belief : weave(&weaver, memory);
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
