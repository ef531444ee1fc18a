#include "setup/json_edit.h"

#include "note/splice.h"

static size_t skip_space(struct span text, size_t at)
{
    while (at < text.length && is_space(text.data[at]))
        at++;
    return at;
}

static size_t skip_string(struct span text, size_t at)
{
    for (at++; at < text.length && text.data[at] != '"'; at++)
        at += text.data[at] == '\\';
    return at + 1;
}

static size_t skip_value(struct span text, size_t at)
{
    size_t depth = 0;

    while (at < text.length) {
        char c = text.data[at];
        bool closes = c == '}' || c == ']';

        if (!depth && (closes || c == ',' || c == ':' || is_space(c)))
            break;
        depth = closes ? depth - 1 : depth + (c == '{' || c == '[');
        at = c == '"' ? skip_string(text, at) : at + 1;
    }
    return at;
}

struct json_place json_root(struct span text)
{
    size_t start = skip_space(text, 0);

    return (struct json_place){NULL, start, start, skip_value(text, start)};
}

json_t *json_value_at(struct arena *arena, struct span text, struct json_place place)
{
    json_t *value;

    error_free(json_parse_loosely(&value, NULL, arena, span_slice(text, place.start, place.end)));
    return value;
}

struct json_places json_children(struct arena *arena, struct span text, struct json_place parent)
{
    struct json_places children = {0};
    char opening = text.data[parent.start];

    if (opening != '{' && opening != '[')
        return children;
    for (size_t at = skip_space(text, parent.start + 1); at + 1 < parent.end;) {
        struct json_place child = {NULL, at, at, skip_value(text, at)};

        if (opening == '{') {
            child.key = json_string_value(json_value_at(arena, text, child));
            child.start = skip_space(text, skip_space(text, child.end) + 1);
            child.end = skip_value(text, child.start);
        }
        ARRAY_PUSH(arena, &children, child);
        at = skip_space(text, skip_space(text, child.end) + 1);
    }
    return children;
}

bool json_member(struct json_place *out, struct arena *arena, struct span text,
                 struct json_place parent, const char *key)
{
    struct json_places children = json_children(arena, text, parent);

    for (size_t i = children.count; i > 0; i--) {
        if (text_equal(children.items[i - 1].key, key)) {
            *out = children.items[i - 1];
            return true;
        }
    }
    return false;
}

static const char *indent_at(struct arena *arena, struct span text, size_t offset)
{
    size_t start = line_start(text, offset), end = start;

    while (end < offset && is_blank(text.data[end]))
        end++;
    return span_copy(arena, span_slice(text, start, end));
}

static bool on_one_line(struct span text, size_t start, size_t end)
{
    return line_start(text, end) <= start;
}

struct layout {
    const char *newline; /* NULL keeps all on one line */
    const char *step;
};

/* An array of strings stays on one line. */
static void add_value(struct buffer *out, const struct layout *layout, const char *indent,
                      const char *key, const json_t *value)
{
    struct arena *arena = out->arena;
    const char *inner = arena_printf(arena, "%s%s", indent, layout->step), *comma = "", *name;
    json_t *item;

    if (key)
        buffer_printf(out, "%s: ", json_spaced(arena, json_own(arena, json_text(key))));
    if (!layout->newline ||
        !(json_object_size(value) || json_is_object(json_array_get(value, 0)))) {
        buffer_add_text(out, json_spaced(arena, value));
        return;
    }
    buffer_add_char(out, json_is_object(value) ? '{' : '[');
    for (size_t i = 0; i < json_array_size(value); i++, comma = ",") {
        buffer_printf(out, "%s%s%s", comma, layout->newline, inner);
        add_value(out, layout, inner, NULL, json_array_get(value, i));
    }
    json_object_foreach ((json_t *)value, name, item) {
        buffer_printf(out, "%s%s%s", comma, layout->newline, inner);
        add_value(out, layout, inner, name, item);
        comma = ",";
    }
    buffer_printf(out, "%s%s%c", layout->newline, indent, json_is_object(value) ? '}' : ']');
}

static struct layout layout_of(struct arena *arena, struct span text)
{
    struct json_place root = json_root(text);
    size_t first = skip_space(text, root.start + 1);

    if (first + 1 == root.end)
        return (struct layout){line_ending(text), "  "};
    if (on_one_line(text, root.start, root.end - 1))
        return (struct layout){NULL, ""};
    return (struct layout){line_ending(text), on_one_line(text, root.start, first)
                                                  ? "  "
                                                  : indent_at(arena, text, first)};
}

struct span json_append(struct arena *arena, struct span text, struct json_place parent,
                        const char *key, const json_t *value)
{
    struct json_places children = json_children(arena, text, parent);
    const struct json_place *last = children.count ? &children.items[children.count - 1] : NULL;
    struct layout layout = layout_of(arena, text);
    struct buffer added = buffer_new(arena);
    const char *outer = indent_at(arena, text, parent.start);
    const char *indent = last ? indent_at(arena, text, last->key_start)
                              : arena_printf(arena, "%s%s", outer, layout.step);

    if (last && on_one_line(text, parent.start, last->key_start))
        layout.newline = NULL;
    buffer_add_text(&added, last ? layout.newline ? "," : ", " : "");
    if (layout.newline)
        buffer_printf(&added, "%s%s", layout.newline, indent);
    add_value(&added, &layout, indent, key, value);
    if (!last && layout.newline)
        buffer_printf(&added, "%s%s", layout.newline, outer);
    return splice_one(arena, text,
                      last ? (struct splice){last->end, last->end, added.data}
                           : (struct splice){parent.start + 1, parent.end - 1, added.data});
}

struct span json_remove(struct arena *arena, struct span text, struct json_place parent,
                        struct json_place child)
{
    struct json_places children = json_children(arena, text, parent);
    struct splice gone = {parent.start + 1, parent.end - 1, ""};

    for (size_t i = 0; children.count > 1 && i < children.count; i++)
        if (children.items[i].start == child.start)
            gone = i ? (struct splice){children.items[i - 1].end, child.end, ""}
                     : (struct splice){child.key_start, children.items[1].key_start, ""};
    return splice_one(arena, text, gone);
}

const char *json_spaced(struct arena *arena, const json_t *value)
{
    size_t length = json_dumpb(value, NULL, 0, JSON_ENCODE_ANY);
    char *text = arena_alloc(arena, length + 1);

    json_dumpb(value, text, length, JSON_ENCODE_ANY);
    return text;
}
