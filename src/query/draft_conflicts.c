#include "query/draft_conflicts.h"

#include "query/sentences.h"

/* The index has compared the claims that are saved. The others are compared at each pause in the
 * typing, so after a huge paste most must wait until it is saved. */
enum { MOST_UNSAVED = 300 };

struct draft_conflicts_comparer {
    struct conflicts *found;
    struct note_cache *note_cache;
    const struct loaded_note *draft, *saved; /* `saved` is NULL for a new file */
    struct memory **in_draft; /* for each saved claim; NULL if it has changed or gone */
    struct map listed;
};

/* All that the rules read, apart from the title, which is not worth comparing every claim anew. */
static const char *key_of(struct note_cache *note_cache, const struct memory *memory)
{
    struct sentence said = memory_sentence(note_cache->arena, note_cache->vault, memory);

    return arena_printf(
        note_cache->arena, "%s %d%d %lld %lld\n%s\n%s\n%s\n%s\n%s\n%s", memory->text_hash,
        said.is_dead, said.is_event, (long long)said.valid_from, (long long)said.valid_until,
        arena_printf(note_cache->arena, "%d %s %s", (int)memory->role, text_or(said.lead, ""),
                     said.headings),
        text_or(said.holder, ""), text_or(said.scope, ""), text_or(said.triple.subject, ""),
        text_or(said.triple.predicate, ""), text_or(said.triple.object, ""));
}

struct positions {
    ARRAY_OF(size_t);
    size_t used;
};

/* Fills `in_draft`, and gives the draft's claims that are left over. */
static struct positions pair_claims(struct draft_conflicts_comparer *comparer)
{
    struct arena *arena = comparer->note_cache->arena;
    size_t count = comparer->saved ? comparer->saved->claims.count : 0;
    struct positions unsaved = {0};
    struct map by_key = {0};

    comparer->in_draft = arena_array(arena, count, sizeof(struct memory *));
    for (size_t i = 0; i < count; i++) {
        const char *key = key_of(comparer->note_cache, &comparer->saved->claims.items[i]);
        struct positions *equal = map_ensure(&by_key, arena, key, sizeof *equal);

        ARRAY_PUSH(arena, equal, i);
    }
    for (size_t i = 0; i < comparer->draft->claims.count; i++) {
        struct memory *memory = &comparer->draft->claims.items[i];
        struct positions *equal = map_get(&by_key, key_of(comparer->note_cache, memory));

        if (equal && equal->used < equal->count)
            comparer->in_draft[equal->items[equal->used++]] = memory;
        else
            ARRAY_PUSH(arena, &unsaved, i);
    }
    return unsaved;
}

static struct memory *as_drafted(const struct draft_conflicts_comparer *comparer,
                                 struct memory *memory)
{
    if (memory->loaded_note != comparer->saved)
        return memory;
    return memory->claim ? comparer->in_draft[memory - comparer->saved->claims.items] : NULL;
}

static void add_side(struct draft_conflicts_comparer *comparer, struct conflict conflict)
{
    struct arena *arena = comparer->note_cache->arena;
    const char *key =
        arena_printf(arena, "%zu %zu %s", conflict.a->line, conflict.b->line, conflict.b->path);

    if (conflict.a->loaded_note != comparer->draft || conflict.a->dead ||
        map_get(&comparer->listed, key))
        return;
    map_put(&comparer->listed, arena, key, key);
    ARRAY_PUSH(arena, comparer->found, conflict);
}

static void add_pairs(struct draft_conflicts_comparer *comparer, const struct conflicts *pairs)
{
    ARRAY_EACH (pair, pairs) {
        struct memory *a = as_drafted(comparer, pair->a), *b = as_drafted(comparer, pair->b);

        if (!a || !b)
            continue;
        add_side(comparer, (struct conflict){a, b, pair->finding, pair->judgement, NULL});
        add_side(comparer, (struct conflict){b, a, pair->finding, pair->judgement, NULL});
    }
}

static struct error *add_unsaved(struct draft_conflicts_comparer *comparer,
                                 struct clash_finder *finder, struct memory *memory)
{
    struct conflicts pairs;
    struct error *err = clash_finder_check(&pairs, finder, memory);

    ARRAY_EACH (tombstone, clash_finder_buried(finder))
        if (memory->counts_as != VERIFIED_MEASURED && !memory->is_state)
            ARRAY_PUSH(
                comparer->note_cache->arena, &pairs,
                (struct conflict){.a = memory,
                                  .b = (struct memory *)*tombstone,
                                  .finding = {.level = CONFLICT_DUPLICATE, .rule = RULE_ECHO}});
    add_pairs(comparer, &pairs);
    return err;
}

struct error *query_draft_conflicts(struct conflicts *out, struct note_cache *note_cache,
                                    const struct loaded_note *draft)
{
    struct draft_conflicts_comparer comparer = {
        .found = out, .note_cache = note_cache, .draft = draft};
    struct conflict_report report;
    struct clash_finder *finder;
    struct loaded_note *saved;
    struct error *err;

    *out = (struct conflicts){0};
    comparer.saved = error_failed(note_cache_load(&saved, note_cache, draft->path)) ? NULL : saved;
    if ((err = query_known_conflicts(&report, note_cache, draft->path)))
        return err;

    struct positions unsaved = pair_claims(&comparer);

    add_pairs(&comparer, &report.items);
    add_pairs(&comparer, &report.echoes);
    if (!unsaved.count || (err = clash_finder_open(&finder, note_cache, unsaved.count)))
        return err;
    for (size_t i = 0; !err && i < unsaved.count && i < MOST_UNSAVED; i++)
        err = add_unsaved(&comparer, finder, &draft->claims.items[unsaved.items[i]]);
    return err;
}
