#include "merge/sides.h"

bool comes_first(struct span a, struct span b)
{
    size_t shorter = a.length < b.length ? a.length : b.length;
    int order = shorter ? memcmp(a.data, b.data, shorter) : 0;

    if (order)
        return order < 0;
    if (a.length != b.length)
        return a.length < b.length;
    return !a.data;
}

int changed_side(const struct span versions[VERSIONS])
{
    return span_equal(versions[FIRST], versions[BASE]) ? SECOND : FIRST;
}

bool both_changed(const struct span versions[VERSIONS])
{
    return !span_equal(versions[FIRST], versions[BASE]) &&
           !span_equal(versions[SECOND], versions[BASE]) &&
           !span_equal(versions[FIRST], versions[SECOND]);
}

bool same_value(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

bool merge_without_choice(json_t **out, json_t *const values[VERSIONS])
{
    if (same_value(values[FIRST], values[BASE])) {
        *out = values[SECOND];
        return true;
    }
    *out = values[FIRST];
    return same_value(values[SECOND], values[BASE]) || same_value(values[FIRST], values[SECOND]);
}

json_t *merge_lists(struct arena *arena, json_t *const lists[VERSIONS])
{
    struct map has[VERSIONS] = {0}, taken = {0};
    json_t *merged = json_new_array(arena), *item;
    size_t index;

    for (int version = BASE; version < VERSIONS; version++)
        json_array_foreach (lists[version], index, item)
            map_put(&has[version], arena, json_canonical(arena, item), item);
    for (int side = FIRST; side <= SECOND; side++) {
        json_array_foreach (lists[side], index, item) {
            const char *key = json_canonical(arena, item);

            if (!map_get(&taken, key) &&
                (!map_get(&has[BASE], key) || map_get(&has[other_side(side)], key)))
                json_array_append(merged, item);
            map_put(&taken, arena, key, item);
        }
    }
    return merged;
}

int kept_side(const struct sides *sides)
{
    if (sides->merge->keep == KEEP_OURS)
        return sides->ours;
    return sides->merge->keep == KEEP_THEIRS ? other_side(sides->ours) : 0;
}

static bool keeps_both(const struct sides *sides, bool can_keep_both)
{
    return can_keep_both && sides->merge->keep == KEEP_BOTH;
}

void note_clash(const struct sides *sides, bool can_keep_both, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *clash = arena_vprintf(sides->arena, format, arguments);
    va_end(arguments);
    if (kept_side(sides))
        remark(sides, "%s; kept %s", clash, kept_side(sides) == sides->ours ? "ours" : "theirs");
    else if (keeps_both(sides, can_keep_both))
        remark(sides, "%s; kept both", clash);
    else if (!sides->merge->clash)
        sides->merge->clash = clash;
}

void remark(const struct sides *sides, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    ARRAY_PUSH(sides->arena, &sides->merge->remarks,
               arena_vprintf(sides->arena, format, arguments));
    va_end(arguments);
}

void add_lines(struct buffer *out, const struct sides *sides, struct span lines)
{
    if (lines.length && out->length && !strchr("\r\n", out->data[out->length - 1]))
        buffer_add_text(out, sides->newline);
    buffer_add_span(out, lines);
}

static void add_marker(struct buffer *out, const struct sides *sides, const char *marker)
{
    add_lines(out, sides, span_of(marker));
    buffer_add_text(out, sides->newline);
}

void add_clashing(struct buffer *out, const struct sides *sides, const struct span texts[VERSIONS],
                  bool can_keep_both)
{
    if (kept_side(sides)) {
        add_lines(out, sides, texts[kept_side(sides)]);
    } else if (keeps_both(sides, can_keep_both)) {
        add_lines(out, sides, texts[FIRST]);
        add_lines(out, sides, texts[SECOND]);
    } else {
        add_marker(out, sides, "<<<<<<< ours");
        add_lines(out, sides, texts[sides->ours]);
        add_marker(out, sides, "=======");
        add_lines(out, sides, texts[other_side(sides->ours)]);
        add_marker(out, sides, ">>>>>>> theirs");
    }
}
