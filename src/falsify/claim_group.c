#include "falsify/claim_group.h"

#include "change/check.h"

#include <string.h>

/* A claim of another section counts as if it stood this much further down the queue, and one of
 * another note twice as much. Neighbours share their evidence, so they are cheaper together. */
enum { DISTANCE_OF_A_SECTION = 15 };

/* So few claims cost little in any case, and a trial of one note can show more of it. */
enum { FEW_CLAIMS = 5 };

struct group_candidate {
    const struct memory *memory;
    size_t place, cost;
};

bool claim_group_may_join(const struct memory *first, const struct memory *other)
{
    return text_equal(measure_root(first), measure_root(other));
}

static size_t distance(const struct memory *first, const struct memory *other)
{
    if (!text_equal(first->path, other->path))
        return (size_t)2 * DISTANCE_OF_A_SECTION;
    return text_equal(first->claim->headings, other->claim->headings) ? 0 : DISTANCE_OF_A_SECTION;
}

static int by_cost(const void *a, const void *b)
{
    const struct group_candidate *first = a, *second = b;

    if (first->cost != second->cost)
        return COMPARE(first->cost, second->cost);
    return COMPARE(first->place, second->place);
}

static int by_position(const void *a, const void *b)
{
    const struct group_candidate *first = a, *second = b;
    int order = strcmp(first->memory->path, second->memory->path);

    return order ? order : COMPARE(first->memory->claim->start, second->memory->claim->start);
}

size_t *claim_group_choose(size_t *count, struct arena *arena, const struct memories *waiting,
                           size_t most)
{
    struct {
        ARRAY_OF(struct group_candidate);
    } candidates = {0};

    for (size_t i = 0; i < waiting->count; i++) {
        const struct memory *first = waiting->items[0], *memory = waiting->items[i];

        if (waiting->count <= FEW_CLAIMS && !text_equal(first->path, memory->path))
            continue;
        if (claim_group_may_join(first, memory))
            ARRAY_PUSH(arena, &candidates,
                       (struct group_candidate){memory, i, i + distance(first, memory)});
    }
    ARRAY_SORT(&candidates, by_cost);
    if (candidates.count > most)
        candidates.count = most;
    ARRAY_SORT(&candidates, by_position);

    size_t *places = arena_array(arena, candidates.count, sizeof *places);

    for (size_t i = 0; i < candidates.count; i++)
        places[i] = candidates.items[i].place;
    *count = candidates.count;
    return places;
}
