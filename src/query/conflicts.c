#include "query/conflicts.h"

#include "base/clock.h"
#include "base/hash.h"
#include "query/sentences.h"

#include <string.h>

/* So many claims are compared in a moment. */
enum { SMALL_VAULT = 500 };

enum { KEY_DIGITS = 16 };

const char *judged_claim_key(struct arena *arena, const struct memory *memory)
{
    const char *all =
        arena_printf(arena, "%s\n%s\n%s", memory->path, memory->text_hash, memory_context(memory));

    return hash_hex(arena, span_of(all), KEY_DIGITS);
}

struct judged_pair judged_pair_of(struct arena *arena, const struct memory *a,
                                  const struct memory *b)
{
    return (struct judged_pair){{a->path, b->path},
                                {judged_claim_key(arena, a), judged_claim_key(arena, b)}};
}

bool conflict_is_recorded(const struct conflict *conflict)
{
    return graph_link_between(conflict->a, conflict->b, RELATION_CONTRADICTS);
}

/* `out` is NULL if the note has changed since the index saw it. */
static struct error *memory_at(struct memory **out, struct note_cache *note_cache,
                               struct claim_place place)
{
    struct loaded_note *loaded_note;
    struct error *err = note_cache_load(&loaded_note, note_cache, place.path);

    *out = !err && (size_t)place.position < loaded_note->claims.count
               ? &loaded_note->claims.items[place.position]
               : NULL;
    if (err && err->kind == ERROR_SYSTEM)
        return err;
    error_free(err);
    return NULL;
}

struct reporter {
    struct conflict_report *report;
    struct note_cache *note_cache;
    const char *path;     /* of the one note that matters, or NULL */
    struct map listed;    /* pairs of places */
    struct map originals; /* a duplicate's place to that of a claim which it repeats */
};

static const char *place_of(struct arena *arena, const struct memory *memory)
{
    return arena_printf(arena, "%s:%zu", memory->path, memory->line);
}

static int compare_places(const struct memory *a, const struct memory *b)
{
    int order = strcmp(a->path, b->path);

    return order ? order : COMPARE(a->line, b->line);
}

static const char *original_of(struct reporter *reporter, const char *place)
{
    const char *first = place;

    for (const char *next; (next = map_get(&reporter->originals, first));)
        first = next;
    if (first != place)
        map_put(&reporter->originals, reporter->note_cache->arena, place, first);
    return first;
}

/* Ten copies of a claim are nine pairs, not forty-five. */
static void add_duplicate(struct reporter *reporter, const struct conflict *conflict)
{
    struct arena *arena = reporter->note_cache->arena;
    const char *a = original_of(reporter, place_of(arena, conflict->a));
    const char *b = original_of(reporter, place_of(arena, conflict->b));

    if (text_equal(a, b))
        return;
    map_put(&reporter->originals, arena, b, a);
    ARRAY_PUSH(arena, &reporter->report->duplicates, *conflict);
}

/* A refinement rightly says all that it replaced, and a value may return by being measured. */
static struct error *add_echo(struct reporter *reporter, const struct conflict *conflict)
{
    const struct memory *end;
    struct error *err = find_chain_end(&end, reporter->note_cache, conflict->b);

    if (!err && end != conflict->a && end != conflict->a->loaded_note->whole &&
        conflict->a->counts_as != VERIFIED_MEASURED)
        ARRAY_PUSH(reporter->note_cache->arena, &reporter->report->echoes, *conflict);
    return err;
}

static struct error *add_pair(struct reporter *reporter, struct conflict conflict)
{
    struct arena *arena = reporter->note_cache->arena;
    struct vault *vault = reporter->note_cache->vault;
    bool echo = text_equal(conflict.finding.rule, RULE_ECHO);

    if (!echo && compare_places(conflict.a, conflict.b) > 0)
        conflict = (struct conflict){.a = conflict.b, .b = conflict.a, .finding = conflict.finding};

    const char *pair =
        arena_printf(arena, "%s\n%s", place_of(arena, conflict.a), place_of(arena, conflict.b));

    if (map_get(&reporter->listed, pair))
        return NULL;
    map_put(&reporter->listed, arena, pair, pair);
    if (conflict_is_recorded(&conflict) && !echo) {
        if (conflict.finding.level == CONFLICT_DUPLICATE)
            conflict.finding.rule = RULE_LINKED;
        conflict.finding.level = CONFLICT_CERTAIN;
    } else if (conflict_dismissal(arena, vault, conflict.a, conflict.b)) {
        reporter->report->dismissed++;
        return NULL;
    }
    if (echo)
        return add_echo(reporter, &conflict);
    if (conflict.finding.level == CONFLICT_POSSIBLE)
        conflict.judgement =
            judgement_of(arena, vault->index, judged_pair_of(arena, conflict.a, conflict.b));
    if (conflict.judgement.model && !conflict.judgement.conflict)
        reporter->report->cleared++;
    else if (conflict.finding.level == CONFLICT_DUPLICATE)
        add_duplicate(reporter, &conflict);
    else
        ARRAY_PUSH(arena, &reporter->report->items, conflict);
    return NULL;
}

static struct error *add_clashes(struct reporter *reporter)
{
    struct clashes clashes = clashes_list(reporter->note_cache->arena,
                                          reporter->note_cache->vault->index, reporter->path);
    struct error *err;

    ARRAY_EACH (clash, &clashes) {
        struct conflict conflict = {.finding = clash->finding};

        /* A line of boilerplate has thousands of duplicates. */
        if (reporter->path && clash->finding.level == CONFLICT_DUPLICATE &&
            !text_equal(clash->finding.rule, RULE_ECHO))
            continue;
        if ((err = memory_at(&conflict.a, reporter->note_cache, clash->a)) ||
            (err = memory_at(&conflict.b, reporter->note_cache, clash->b)) ||
            (conflict.a && conflict.b && (err = add_pair(reporter, conflict))))
            return err;
    }
    return NULL;
}

static struct error *add_rivals(struct reporter *reporter)
{
    struct claim_places linked =
        candidates_linked(reporter->note_cache->arena, reporter->note_cache->vault->index);
    struct conflict conflict = {.finding = {.level = CONFLICT_CERTAIN, .rule = RULE_LINKED}};
    struct error *err;

    ARRAY_EACH (place, &linked) {
        if (reporter->path && !text_equal(place->path, reporter->path))
            continue;
        if ((err = memory_at(&conflict.a, reporter->note_cache, *place)))
            return err;
        for (size_t i = 0; conflict.a && !conflict.a->dead && i < conflict.a->rivals.count; i++)
            if ((err = find_id(&conflict.b, reporter->note_cache, conflict.a->rivals.items[i])) ||
                (conflict.b && (err = add_pair(reporter, conflict))))
                return err;
    }
    return NULL;
}

/* NULL if the claim has changed, or is gone. */
static struct memory *find_judged(struct note_cache *note_cache, const char *path, const char *key)
{
    struct loaded_note *loaded_note;

    if (!index_has_note(note_cache->vault->index, path) ||
        error_failed(note_cache_load(&loaded_note, note_cache, path)))
        return NULL;
    ARRAY_EACH (memory, &loaded_note->claims)
        if (memory_takes_part(memory) && !memory->dead &&
            text_equal(judged_claim_key(note_cache->arena, memory), key))
            return memory;
    return NULL;
}

static struct error *add_judged(struct reporter *reporter)
{
    struct note_cache *note_cache = reporter->note_cache;
    struct judged_pairs upheld = judgements_upheld(note_cache->arena, note_cache->vault->index);
    struct conflict conflict = {.finding = {.level = CONFLICT_POSSIBLE, .rule = RULE_JUDGED}};
    struct error *err;

    ARRAY_EACH (pair, &upheld) {
        if (reporter->path && text_position(reporter->path, pair->paths, 2) == 2)
            continue;
        conflict.a = find_judged(note_cache, pair->paths[0], pair->keys[0]);
        conflict.b = find_judged(note_cache, pair->paths[1], pair->keys[1]);
        if (conflict.a && conflict.b && conflict.a != conflict.b &&
            (err = add_pair(reporter, conflict)))
            return err;
    }
    return NULL;
}

static void compare_filed(struct vault *vault, int64_t deadline)
{
    clashes_update(vault->index, deadline);
}

static int by_level_and_place(const void *a, const void *b)
{
    const struct conflict *x = a, *y = b;
    int order = COMPARE(y->finding.level, x->finding.level);

    order = order ? order : compare_places(x->a, y->a);
    return order ? order : compare_places(x->b, y->b);
}

static const char *place_against(struct arena *arena, const struct memory *memory,
                                 const struct memory *other)
{
    return arena_printf(arena, "%s %s", place_of(arena, memory), other->text_hash);
}

/* In copies of two notes that clash, each claim also seems to clash with the other copies. A pair
 * is dropped if both its claims certainly clash with the other's very words. `items` is sorted. */
static void drop_crossed_copies(struct conflicts *items, struct arena *arena)
{
    struct map certain = {0};
    size_t kept = 0;

    ARRAY_EACH (item, items) {
        const char *a = place_against(arena, item->a, item->b),
                   *b = place_against(arena, item->b, item->a);

        if (item->finding.level == CONFLICT_CERTAIN) {
            map_put(&certain, arena, a, a);
            map_put(&certain, arena, b, b);
        } else if (map_get(&certain, a) && map_get(&certain, b)) {
            continue;
        }
        items->items[kept++] = *item;
    }
    items->count = kept;
}

struct error *query_known_conflicts(struct conflict_report *out, struct note_cache *note_cache,
                                    const char *path)
{
    struct reporter reporter = {.report = out, .note_cache = note_cache, .path = path};
    struct error *err;

    *out = (struct conflict_report){0};
    if ((err = add_clashes(&reporter)) || (err = add_rivals(&reporter)) ||
        (err = add_judged(&reporter)))
        return err;
    ARRAY_SORT(&out->items, by_level_and_place);
    drop_crossed_copies(&out->items, note_cache->arena);
    ARRAY_SORT(&out->duplicates, by_level_and_place);
    return index_error(note_cache->vault->index);
}

struct error *conflicts_update(struct vault *vault)
{
    return sentences_prepare(vault, NO_DEADLINE, compare_filed);
}

struct error *query_conflicts(struct conflict_report *out, struct note_cache *note_cache)
{
    struct error *err = conflicts_update(note_cache->vault);

    *out = (struct conflict_report){0};
    return err ? err : query_known_conflicts(out, note_cache, NULL);
}

bool conflicts_are_known(struct vault *vault)
{
    return sentences_are_filed(vault) && clashes_are_level(vault->index);
}

struct error *conflicts_catch_up(struct vault *vault, int64_t milliseconds)
{
    if (conflicts_are_known(vault))
        return NULL;

    bool is_small = db_run(&vault->index->db, "SELECT sum(claims) FROM file", "") <= SMALL_VAULT;

    return sentences_prepare(vault, is_small ? NO_DEADLINE : clock_elapsed_ms() + milliseconds,
                             compare_filed);
}
