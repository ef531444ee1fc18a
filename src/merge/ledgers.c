/* Sorted, so that clones which merge the same entries in another order get the same bytes. */
#include "merge/sides.h"

#include "belief/ledger.h"

struct ledger_line {
    const char *text;
    const char *id; /* NULL if it is damaged */
    int64_t order;
    bool in[VERSIONS];
};

struct ledger_lines {
    ARRAY_OF(struct ledger_line *);
    struct map by_text;
};

static struct ledger_line *read_line(struct arena *arena, const char *text)
{
    struct ledger_line *line = arena_alloc(arena, sizeof *line);
    struct arena *scratch = arena_new();
    struct ledger one;

    ledger_parse(&one, scratch, span_of(text), INT64_MAX);
    *line = (struct ledger_line){text, one.count ? arena_strdup(arena, one.items->id) : NULL,
                                 .order = one.count ? one.items->order : INT64_MAX};
    arena_free(scratch);
    return line;
}

static void collect(struct ledger_lines *lines, struct arena *arena, struct span rest, int version)
{
    struct span bytes;

    rest = ledger_decode(arena, rest);
    while (span_next_line(&bytes, &rest)) {
        const char *text = text_valid(arena, span_trim(bytes));
        struct ledger_line *line = map_get(&lines->by_text, text);

        if (!line && *text) {
            map_put(&lines->by_text, arena, text, line = read_line(arena, text));
            ARRAY_PUSH(arena, lines, line);
        }
        if (line)
            line->in[version] = true;
    }
}

static int by_order(const void *a, const void *b)
{
    const struct ledger_line *first = *(struct ledger_line *const *)a,
                             *second = *(struct ledger_line *const *)b;
    int by_id = strcmp(text_or(first->id, ""), text_or(second->id, ""));

    if (first->order != second->order)
        return COMPARE(first->order, second->order);
    return by_id ? by_id : strcmp(first->text, second->text);
}

struct span merge_ledgers(struct arena *arena, const struct span texts[VERSIONS])
{
    struct buffer merged = buffer_new(arena);
    struct ledger_lines lines = {0};
    const char *last_id = NULL;

    for (int version = BASE; version < VERSIONS; version++)
        collect(&lines, arena, texts[version], version);
    ARRAY_SORT(&lines, by_order);
    ARRAY_EACH (item, &lines) {
        const struct ledger_line *line = *item;
        bool repeats = line->id && text_equal(line->id, last_id);
        bool was_mended = !line->id && line->in[BASE] && line->in[FIRST] != line->in[SECOND];

        if (repeats || was_mended || (!line->in[FIRST] && !line->in[SECOND]))
            continue;
        buffer_printf(&merged, "%s\n", line->text);
        last_id = line->id;
    }
    return ledger_without_purged(arena, buffer_span(&merged));
}
