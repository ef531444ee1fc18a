#include "belief/revision.h"

enum { MOST_STEPS = 200000 };

struct cost {
    size_t count;
    double entrenchment, recency;
};

struct revision_search {
    struct candidate *candidates;
    size_t count, steps;
    const struct justifications *justifications;
    bool *chosen, found;
    struct cost best;
};

static bool is_cheaper(struct cost a, struct cost b)
{
    if (a.count != b.count)
        return a.count < b.count;
    return a.entrenchment != b.entrenchment ? a.entrenchment < b.entrenchment
                                            : a.recency < b.recency;
}

static bool stands(const struct revision_search *search, const struct justification *justification)
{
    ARRAY_EACH (index, justification)
        if (search->chosen[*index])
            return false;
    return justification->count > 0;
}

static void break_from(struct revision_search *search, size_t next, struct cost cost)
{
    while (next < search->justifications->count &&
           !stands(search, &search->justifications->items[next]))
        next++;
    if (next == search->justifications->count) {
        if (search->found && !is_cheaper(cost, search->best))
            return;
        search->found = true;
        search->best = cost;
        for (size_t i = 0; i < search->count; i++)
            search->candidates[i].goes = search->chosen[i];
        return;
    }
    ARRAY_EACH (index, &search->justifications->items[next]) {
        const struct candidate *candidate = &search->candidates[*index];

        if (search->found && (cost.count >= search->best.count || ++search->steps > MOST_STEPS))
            return;
        search->chosen[*index] = true;
        break_from(search, next + 1,
                   (struct cost){cost.count + 1, cost.entrenchment + candidate->entrenchment,
                                 cost.recency + (double)candidate->expressed});
        search->chosen[*index] = false;
    }
}

void revision_choose(struct candidate *candidates, size_t count, struct arena *arena,
                     const struct justifications *justifications)
{
    struct revision_search search = {candidates, count, .justifications = justifications,
                                     .chosen = arena_array(arena, count, sizeof(bool))};

    break_from(&search, 0, (struct cost){0});
}
