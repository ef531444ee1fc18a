#include "index/keyword.h"
#include "query/conflicts.h"
#include "query/sentences.h"

#include <inttypes.h>

enum { MOST_FOR_LEVEL = 8 };
/* How many claims are worth filing to check one. */
enum { BACKLOG_FOR_EACH = 1000 };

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
    bool filed;
    struct memories buried;
};

struct error *clash_finder_open(struct clash_finder **out, struct shelf *shelf, size_t expected)
{
    *out = arena_alloc(shelf->arena, sizeof **out);
    (*out)->shelf = shelf;
    (*out)->filed = sayings_backlog(shelf->vault) <= BACKLOG_FOR_EACH * expected;
    return (*out)->filed ? sayings_prepare(shelf->vault, NO_DEADLINE, NULL) : NULL;
}

const struct memories *clash_finder_buried(const struct clash_finder *finder)
{
    return &finder->buried;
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

/* The claims that have its subject and verb, taken for now to have its holder and scope too. */
static struct filed_claims neighbours_by_keyword(const struct search *search)
{
    struct vault *vault = search->finder->shelf->vault;
    const struct reading *reading = &search->newcomer->reading;
    struct filed_claims claims = {0};
    struct strings words = {0};

    if (!reading->statements.count)
        return claims;
    ARRAY_EACH (term, reading->statements.items)
        if (term->zone == ZONE_SUBJECT ||
            (term->verb && !term->axis && !(term->classes & WORD(LIGHT))) || words.count < 1)
            ARRAY_PUSH(search->scratch, &words, term->text);

    struct passages passages =
        index_containing(search->scratch, vault->index, strings_join(search->scratch, &words, " "),
                         2 * MOST_UNDER_LOOSE_KEY);

    ARRAY_EACH (passage, &passages) {
        struct saying saying = {.text = vocabulary_reword(search->scratch,
                                                          &web_declarations(vault)->vocabulary,
                                                          passage->text),
                                .path = passage->path,
                                .alone = true,
                                .is_dead = passage->dead,
                                .holder = reading->saying.holder,
                                .scope = reading->saying.scope};

        if (passage->words)
            ARRAY_PUSH(search->scratch, &claims,
                       (struct filed_claim){.saying = saying, .position = passage->position});
    }
    return claims;
}

static bool is_buried_twin(const struct search *search, const struct reading *other)
{
    const struct reading *own = &search->newcomer->reading;

    return other->saying.is_dead && other->words == own->words && reading_repeats(own, other);
}

/* A note is read only if what the index knows of its claim gives cause. */
static struct error *meet(struct search *search, const struct filed_claim *neighbour)
{
    struct shelf *shelf = search->finder->shelf;
    struct reading reading;
    struct sheet *sheet;
    struct error *err;

    reading_make(&reading, search->scratch, &neighbour->saying);
    if (!compare(search, &reading).level && !is_buried_twin(search, &reading))
        return NULL;
    if ((err = shelf_load(&sheet, shelf, neighbour->saying.path)) ||
        (size_t)neighbour->position >= sheet->claims.count)
        return err;

    struct memory *other = &sheet->claims.items[neighbour->position];
    struct saying saying = memory_saying(search->scratch, shelf->vault, other);

    if (!memory_takes_part(other) || !text_equal(saying.text, neighbour->saying.text))
        return NULL;
    reading_make(&reading, search->scratch, &saying);
    if (is_buried_twin(search, &reading))
        ARRAY_PUSH(shelf->arena, &search->finder->buried, other);

    struct finding finding = compare(search, &reading);

    if (finding.level)
        keep(search, other, finding);
    return NULL;
}

static struct error *meet_vault(struct search *search, const struct blocking_keys *keys)
{
    struct index *index = search->finder->shelf->vault->index;
    struct filed_claims neighbours = search->finder->filed
                                         ? filing_neighbours(search->scratch, index, keys)
                                         : neighbours_by_keyword(search);
    struct error *err = NULL;

    for (size_t i = 0; !err && i < neighbours.count; i++)
        err = meet(search, &neighbours.items[i]);
    return error_first(err, index_error(index));
}

static void meet_newcomers(struct search *search, uint64_t key)
{
    struct arena *arena = search->finder->shelf->arena;
    const char *name = arena_printf(search->scratch, "%" PRIx64, key);
    struct newcomers *earlier = map_ensure(&search->finder->by_key, arena, name, sizeof *earlier);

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
    finder->buried = (struct memories){0};
    if (!memory_takes_part(memory) || memory->dead)
        return NULL;

    struct search search = {
        finder, arena_new(), arena_alloc(arena, sizeof *search.newcomer), {{0}}};
    struct saying saying = memory_saying(search.scratch, finder->shelf->vault, memory);

    search.newcomer->memory = memory;
    reading_make(&search.newcomer->reading, search.scratch, &saying);
    reading_move(&search.newcomer->reading, arena);

    struct blocking_keys keys = blocking_keys(search.scratch, &search.newcomer->reading);
    struct error *err = meet_vault(&search, &keys);

    ARRAY_EACH (key, &keys)
        meet_newcomers(&search, *key);
    for (int level = CONFLICT_CERTAIN; level >= CONFLICT_POSSIBLE; level--)
        ARRAY_EACH (conflict, &search.found[level])
            ARRAY_PUSH(arena, out, *conflict);
    arena_free(search.scratch);
    return err;
}
