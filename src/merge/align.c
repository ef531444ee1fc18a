/* Patience diff: items that stand once in both lists anchor the rest. */
#include "merge/align.h"

#include "base/map.h"

enum { MOST_CELLS = 4 * 1024 * 1024, MOST_DEPTH = 32 };

struct lists {
    const struct strings *old, *new;
    size_t *matches;
};

void align_best(size_t *matches, struct stretch stretch, match_score *score, const void *context)
{
    size_t rows = stretch.old_end - stretch.old_start,
           columns = stretch.new_end - stretch.new_start;

    if (!rows || !columns || rows > MOST_CELLS / columns)
        return;

    struct arena *scratch = arena_new();
    size_t width = columns + 1;
    unsigned *best = arena_array(scratch, (rows + 1) * width, sizeof *best);

    for (size_t row = rows; row-- > 0;) {
        for (size_t column = columns; column-- > 0;) {
            unsigned *cell = &best[row * width + column];
            unsigned gain = score(stretch.old_start + row, stretch.new_start + column, context);

            *cell = cell[1] > cell[width] ? cell[1] : cell[width];
            if (gain && gain + cell[width + 1] > *cell)
                *cell = gain + cell[width + 1];
        }
    }
    for (size_t row = 0, column = 0; row < rows && column < columns;) {
        const unsigned *cell = &best[row * width + column];
        unsigned gain = score(stretch.old_start + row, stretch.new_start + column, context);

        if (gain && *cell == gain + cell[width + 1])
            matches[stretch.old_start + row++] = stretch.new_start + column++;
        else if (*cell == cell[width])
            row++;
        else
            column++;
    }
    arena_free(scratch);
}

static unsigned are_equal(size_t old, size_t new, const void *context)
{
    const struct lists *lists = context;

    return text_equal(lists->old->items[old], lists->new->items[new]);
}

struct aligned_line {
    size_t old, new, in_old, in_new;
    const struct aligned_line *previous;
};

/* The last of the longest rising chain of items that stand once in each list, or NULL. */
static const struct aligned_line *find_anchors(struct arena *arena, const struct lists *lists,
                                               struct stretch stretch)
{
    const struct aligned_line **ends = arena_array(arena, stretch.old_end - stretch.old_start,
                                                   sizeof(const struct aligned_line *));
    struct map seen = {0};
    struct aligned_line *anchor;
    size_t longest = 0;

    for (size_t i = stretch.old_start; i < stretch.old_end; i++) {
        if (!(anchor = map_get(&seen, lists->old->items[i])))
            map_put(&seen, arena, lists->old->items[i],
                    anchor = arena_alloc(arena, sizeof *anchor));
        anchor->old = i;
        anchor->in_old++;
    }
    for (size_t i = stretch.new_start; i < stretch.new_end; i++) {
        if ((anchor = map_get(&seen, lists->new->items[i]))) {
            anchor->new = i;
            anchor->in_new++;
        }
    }
    for (size_t i = stretch.old_start; i < stretch.old_end; i++) {
        size_t low = 0, high = longest;

        anchor = map_get(&seen, lists->old->items[i]);
        if (anchor->in_old != 1 || anchor->in_new != 1)
            continue;
        while (low < high) {
            size_t middle = (low + high) / 2;

            if (ends[middle]->new < anchor->new)
                low = middle + 1;
            else
                high = middle;
        }
        anchor->previous = low ? ends[low - 1] : NULL;
        ends[low] = anchor;
        longest += low == longest;
    }
    return longest ? ends[longest - 1] : NULL;
}

static void align_stretch(const struct lists *lists, struct stretch rest, int depth)
{
    while (rest.old_start < rest.old_end && rest.new_start < rest.new_end &&
           are_equal(rest.old_start, rest.new_start, lists))
        lists->matches[rest.old_start++] = rest.new_start++;
    while (rest.old_start < rest.old_end && rest.new_start < rest.new_end &&
           are_equal(rest.old_end - 1, rest.new_end - 1, lists))
        lists->matches[--rest.old_end] = --rest.new_end;
    if (rest.old_start == rest.old_end || rest.new_start == rest.new_end)
        return;

    struct arena *scratch = arena_new();
    const struct aligned_line *anchor =
        depth < MOST_DEPTH ? find_anchors(scratch, lists, rest) : NULL;
    bool anchored = anchor != NULL;

    for (; anchor; anchor = anchor->previous) {
        lists->matches[anchor->old] = anchor->new;
        align_stretch(
            lists, (struct stretch){anchor->old + 1, rest.old_end, anchor->new + 1, rest.new_end},
            depth + 1);
        rest.old_end = anchor->old;
        rest.new_end = anchor->new;
    }
    arena_free(scratch);
    if (anchored)
        align_stretch(lists, rest, depth + 1);
    else
        align_best(lists->matches, rest, are_equal, lists);
}

size_t *align_equal(struct arena *arena, const struct strings *old, const struct strings *new)
{
    const struct lists lists = {old, new, arena_array(arena, old->count, sizeof(size_t))};

    for (size_t i = 0; i < old->count; i++)
        lists.matches[i] = UNMATCHED;
    align_stretch(&lists, (struct stretch){0, old->count, 0, new->count}, 0);
    return lists.matches;
}
