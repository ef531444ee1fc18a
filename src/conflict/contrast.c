#include "conflict/contrast.h"

#include "base/text.h"

/* The table of two texts has this many cells at most; past it, all between the ends differs. */
enum { MOST_CELLS = 1 << 20 };

struct contrast_word {
    size_t start, end;
    const char *lower;
    bool shared;
};

struct contrast_words {
    ARRAY_OF(struct contrast_word);
};

static bool starts_with_letter(struct span text)
{
    int32_t first = text.length ? text_next_code_point(&text) : 0;

    return code_point_is_word(first) && !code_point_is_cjk(first);
}

static struct span past_word(struct span rest)
{
    bool goes_on = starts_with_letter(rest);

    text_next_code_point(&rest);
    while (goes_on && rest.length) {
        struct span after = rest;

        text_next_code_point(&after);
        goes_on = starts_with_letter(rest) ||
                  (strchr("._-:/',", *rest.data) && starts_with_letter(after));
        rest = goes_on ? after : rest;
    }
    return rest;
}

static struct contrast_words words_of(struct arena *arena, const char *text)
{
    struct contrast_words words = {0};

    for (struct span rest = span_of(text); (rest = span_trim(rest)).length;) {
        const char *start = rest.data;

        rest = past_word(rest);
        ARRAY_PUSH(arena, &words,
                   (struct contrast_word){
                       (size_t)(start - text), (size_t)(rest.data - text),
                       text_lower(arena, arena_strndup(arena, start, (size_t)(rest.data - start))),
                       false});
    }
    return words;
}

static bool share(struct contrast_word *a, struct contrast_word *b)
{
    return a->shared = b->shared = text_equal(a->lower, b->lower);
}

/* Marks a longest common subsequence. */
static void share_most(struct arena *arena, struct contrast_word *a, size_t rows,
                       struct contrast_word *b, size_t columns)
{
    size_t width = columns + 1;
    uint16_t *longest = arena_array(arena, (rows + 1) * width, sizeof *longest);

    for (size_t i = rows; i--;) {
        for (size_t k = columns; k--;) {
            uint16_t *cell = &longest[i * width + k];

            if (text_equal(a[i].lower, b[k].lower))
                *cell = (uint16_t)(cell[width + 1] + 1);
            else
                *cell = cell[width] > cell[1] ? cell[width] : cell[1];
        }
    }
    for (size_t i = 0, k = 0; i < rows && k < columns;) {
        bool is_shared = share(&a[i], &b[k]);
        bool skips_a = longest[(i + 1) * width + k] >= longest[i * width + k + 1];

        i += is_shared || skips_a;
        k += is_shared || !skips_a;
    }
}

static void find_shared(struct arena *arena, struct contrast_words *a, struct contrast_words *b)
{
    size_t first = 0, rows = a->count, columns = b->count;

    while (first < rows && first < columns && share(&a->items[first], &b->items[first]))
        first++;
    while (first < rows && first < columns && share(&a->items[rows - 1], &b->items[columns - 1])) {
        rows--;
        columns--;
    }
    if (first < rows && first < columns && (rows - first) <= MOST_CELLS / (columns - first))
        share_most(arena, a->items + first, rows - first, b->items + first, columns - first);
}

static struct pieces pieces_of(struct arena *arena, const char *text,
                               const struct contrast_words *words)
{
    struct span whole = span_of(text);
    struct pieces pieces = {0};
    size_t done = 0;

    for (size_t i = 0; i < words->count; i++) {
        size_t start = words->items[i].start;

        if (words->items[i].shared)
            continue;
        while (i + 1 < words->count && !words->items[i + 1].shared)
            i++;
        ARRAY_PUSH(arena, &pieces, span_slice(whole, done, start));
        ARRAY_PUSH(arena, &pieces, span_slice(whole, start, done = words->items[i].end));
    }
    ARRAY_PUSH(arena, &pieces, span_slice(whole, done, whole.length));
    return pieces;
}

struct contrast contrast_texts(struct arena *arena, const char *a, const char *b)
{
    struct arena *scratch = arena_new();
    struct contrast_words first = words_of(scratch, a), second = words_of(scratch, b);

    find_shared(scratch, &first, &second);

    struct contrast contrast = {{pieces_of(arena, a, &first), pieces_of(arena, b, &second)}};

    arena_free(scratch);
    return contrast;
}
