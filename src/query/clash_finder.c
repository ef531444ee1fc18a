#include "query/conflicts.h"
#include "query/saying.h"

#include <inttypes.h>

enum { MOST_FOR_LEVEL = 8 };

struct newcomer {
    struct memory *memory;
    struct reading reading;
    const struct newcomer *last_met;
};

struct newcomers {
    ARRAY_OF(struct newcomer *);
};

struct clash_finder {
    struct shelf *shelf;
    struct map by_key; /* to the struct newcomers that were checked before */
};

struct error *clash_finder_open(struct clash_finder **out, struct shelf *shelf)
{
    *out = arena_alloc(shelf->arena, sizeof **out);
    (*out)->shelf = shelf;
    return sayings_prepare(shelf->vault, NULL);
}

struct search {
    struct clash_finder *finder;
    struct arena *scratch;
    struct newcomer *newcomer;
    struct conflicts found[CONFLICT_CERTAIN + 1];
};

static struct finding compare(const struct search *search, const struct reading *other)
{
    struct finding finding = conflict_between(&search->newcomer->reading, other, 0);
    bool wanted = !other->saying.is_dead && finding.level >= CONFLICT_POSSIBLE &&
                  search->found[finding.level].count < MOST_FOR_LEVEL;

    return wanted ? finding : (struct finding){0};
}

static void keep(struct search *search, struct memory *other, struct finding finding)
{
    struct memory *memory = search->newcomer->memory;

    if (!other->dead && !text_equal(other->words, memory->words) &&
        !conflict_dismissal(search->scratch, search->finder->shelf->vault, memory, other))
        ARRAY_PUSH(search->scratch, &search->found[finding.level],
                   (struct conflict){memory, other, finding, {0}});
}

static struct error *meet_filed(struct search *search, const struct blocking_keys *keys)
{
    struct shelf *shelf = search->finder->shelf;
    struct filed_claims neighbours = filing_neighbours(search->scratch, shelf->vault->index, keys);
    struct error *err;

    ARRAY_EACH (neighbour, &neighbours) {
        struct reading reading;
        struct sheet *sheet;

        reading_make(&reading, search->scratch, &neighbour->saying);

        struct finding finding = compare(search, &reading);

        if (!finding.level)
            continue;
        if ((err = shelf_load(&sheet, shelf, neighbour->saying.path)))
            return err;

        struct memory *other = (size_t)neighbour->position < sheet->claims.count
                                   ? &sheet->claims.items[neighbour->position]
                                   : NULL;

        if (other && text_equal(memory_saying(search->scratch, shelf->vault, other).text,
                                neighbour->saying.text))
            keep(search, other, finding);
    }
    return index_error(shelf->vault->index);
}

static void meet_newcomers(struct search *search, uint64_t key)
{
    struct arena *arena = search->finder->shelf->arena;
    const char *name = arena_printf(search->scratch, "%" PRIx64, key);
    struct newcomers *earlier = map_get(&search->finder->by_key, name);

    if (!earlier)
        map_put(&search->finder->by_key, arena, arena_strdup(arena, name),
                earlier = arena_alloc(arena, sizeof *earlier));
    if (earlier->count >= MOST_UNDER_LOOSE_KEY && key_kind(key) != KEY_EXACT)
        return;
    for (size_t i = earlier->count; i-- && i + MOST_UNDER_LOOSE_KEY >= earlier->count;) {
        struct newcomer *other = earlier->items[i];
        struct finding finding = other->last_met == search->newcomer
                                     ? (struct finding){0}
                                     : compare(search, &other->reading);

        other->last_met = search->newcomer;
        if (finding.level)
            keep(search, other->memory, finding);
    }
    ARRAY_PUSH(arena, earlier, search->newcomer);
}

struct error *clash_finder_check(struct conflicts *out, struct clash_finder *finder,
                                 struct memory *memory)
{
    struct arena *arena = finder->shelf->arena;

    *out = (struct conflicts){0};
    if (!memory_takes_part(memory) || memory->dead)
        return NULL;

    struct search search = {
        finder, arena_new(), arena_alloc(arena, sizeof *search.newcomer), {{0}}};
    struct saying saying = memory_saying(search.scratch, finder->shelf->vault, memory);

    search.newcomer->memory = memory;
    reading_make(&search.newcomer->reading, search.scratch, &saying);
    reading_move(&search.newcomer->reading, arena);

    struct blocking_keys keys = blocking_keys(search.scratch, &search.newcomer->reading);
    struct error *err = meet_filed(&search, &keys);

    ARRAY_EACH (key, &keys)
        meet_newcomers(&search, *key);
    for (int level = CONFLICT_CERTAIN; level >= CONFLICT_POSSIBLE; level--)
        ARRAY_EACH (conflict, &search.found[level])
            ARRAY_PUSH(arena, out, *conflict);
    arena_free(search.scratch);
    return err;
}
