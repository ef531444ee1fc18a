#include "note/yaml.h"

#include "base/clock.h"
#include "note/splice.h"

#include <string.h>

static bool can_be_plain(const char *text)
{
    static const char *const keywords[] = {"null", "y", "n", "nan", "inf"};
    bool flag;

    if (strlen(text) == strlen("2026-07-01") && text[4] == '-' && text[7] == '-')
        return clock_parse_day(text) != NO_DAY;
    if (!is_letter(*text) || text_to_boolean(&flag, text) || strstr(text, "--"))
        return false;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (text_equal_nocase(text, keywords[i]))
            return false;
    while (*text && (is_alphanumeric(*text) || strchr("_./-", *text)))
        text++;
    return !*text;
}

static void add_quoted(struct buffer *out, const char *text, enum yaml_place place)
{
    int32_t previous = 0;

    buffer_add_char(out, '"');
    for (struct span rest = span_of(text); rest.length;) {
        int32_t c = text_next_code_point(&rest);
        bool doubled_dash = c == '-' && (previous == '-' || span_starts_with(rest, "-"));
        bool risky = place == YAML_IN_COMMENT && (doubled_dash || (c < 0x80 && strchr("|`<>", c)));

        if (c == '"' || c == '\\')
            buffer_printf(out, "\\%c", c);
        else if (risky || c < 0x20 || (c >= 0x7f && c < 0xa0))
            buffer_printf(out, "\\x%02x", (unsigned)c);
        else if (c == 0x2028 || c == 0x2029 || c == 0xfeff || c == 0xfffe || c == 0xffff)
            buffer_printf(out, "\\u%04x", (unsigned)c);
        else
            buffer_add_code_point(out, c);
        previous = c;
    }
    buffer_add_char(out, '"');
}

static char *format_string(struct arena *arena, const char *text, enum yaml_place place)
{
    struct buffer out = buffer_new(arena);

    if (can_be_plain(text))
        buffer_add_text(&out, text);
    else
        add_quoted(&out, text, place);
    return out.data;
}

static char *format_entry(struct arena *arena, const char *key, const json_t *value,
                          enum yaml_place place)
{
    return arena_printf(arena, "%s: %s", format_string(arena, key, place),
                        yaml_format(arena, value, place));
}

char *yaml_format(struct arena *arena, const json_t *value, enum yaml_place place)
{
    struct strings parts = {0};
    const char *key;
    json_t *item;

    if (json_is_string(value))
        return format_string(arena, json_string_value(value), place);
    if (!json_is_object(value) && !json_is_array(value))
        return json_format(arena, value);
    json_object_foreach ((json_t *)value, key, item)
        ARRAY_PUSH(arena, &parts, format_entry(arena, key, item, place));
    for (size_t i = 0; i < json_array_size(value); i++)
        ARRAY_PUSH(arena, &parts, yaml_format(arena, json_array_get(value, i), place));
    return arena_printf(arena, json_is_object(value) ? "{%s}" : "[%s]",
                        strings_join(arena, &parts, ", "));
}

static struct splice removal(struct span text, const struct yaml_map *map,
                             const struct yaml_entry *entry)
{
    if (!map->flow)
        return (struct splice){line_start(text, entry->key_start),
                               line_after(text, entry->value_end), ""};
    if (entry > map->items)
        return (struct splice){entry[-1].value_end, entry->value_end, ""};
    return (struct splice){entry->key_start, map->count > 1 ? entry[1].key_start : entry->value_end,
                           ""};
}

static struct splice replacement(struct arena *arena, struct span text,
                                 const struct yaml_entry *entry, const struct yaml_change *change)
{
    const char *value = yaml_format(arena, change->value, change->place);

    if (entry->value_end > entry->value_start &&
        line_start(text, entry->value_start) <= entry->key_start)
        return (struct splice){entry->value_start, entry->value_end, value};
    return (struct splice){entry->key_end, entry->value_end, arena_printf(arena, ": %s", value)};
}

static struct splice insertion(struct arena *arena, struct span text, const struct yaml_map *map,
                               const struct yaml_change *change)
{
    const char *entry = format_entry(arena, change->key, change->value, change->place);
    const struct yaml_entry *last = map && map->count ? &map->items[map->count - 1] : NULL;

    if (map && map->flow) {
        size_t at = last ? last->value_end : map->start;

        return (struct splice){at, at, arena_printf(arena, "%s%s", last ? ", " : "", entry)};
    }

    size_t at = last && change->parent ? line_after(text, last->value_end) : text.length;
    size_t start = last ? line_start(text, last->key_start) : 0, end = start;

    while (last && end < last->key_start && is_blank(text.data[end]))
        end++;
    return (struct splice){
        at, at,
        arena_printf(arena, "%s%.*s%s%s", line_start(text, at) == at ? "" : change->newline,
                     (int)(end - start), last ? text.data + start : "", entry, change->newline)};
}

/* What the document must read as afterwards. */
static json_t *expected_value(struct arena *arena, const json_t *before,
                              const struct yaml_change *change)
{
    json_t *top = json_own(arena, before ? json_deep_copy(before) : json_object());
    json_t *holder = change->parent ? json_object_get(top, change->parent) : top;
    struct yaml written;

    if (!change->value)
        json_object_del(holder, change->key);
    else if (!error_failed(yaml_parse(&written, arena,
                                      span_of(yaml_format(arena, change->value, change->place)))))
        json_object_set(holder, change->key, written.value);
    return top;
}

/* A parent that is absent or empty is written whole; one that would be emptied is removed. */
static void lift_to_parent(struct yaml_change *change, struct arena *arena)
{
    json_t *holder =
        change->value ? json_own(arena, json_pack("{sO}", change->key, change->value)) : NULL;

    *change = (struct yaml_change){NULL, change->parent, holder, change->place, change->newline};
}

static struct error *edit(struct span *out, struct arena *arena, struct span text,
                          struct yaml_change change)
{
    struct yaml before, after;
    struct error *err = yaml_parse(&before, arena, text);

    if (err)
        return err;
    if (json_is_null(change.value))
        change.value = NULL;

    const struct yaml_entry *parent = change.parent ? yaml_find(before.map, change.parent) : NULL;
    const struct yaml_map *map = parent ? parent->map : before.map;

    if (change.parent && (!parent || json_is_null(parent->value) ||
                          (!change.value && yaml_find(map, change.key) && map->count == 1))) {
        lift_to_parent(&change, arena);
        map = before.map;
    }

    const struct yaml_entry *entry = yaml_find(map, change.key);
    const json_t *expected = expected_value(arena, before.value, &change);

    *out = text;
    if (before.value ? json_equal(expected, before.value) && map : !change.value)
        return NULL;
    if (!entry)
        *out = splice_one(arena, text, insertion(arena, text, map, &change));
    else
        *out = splice_one(arena, text,
                          change.value ? replacement(arena, text, entry, &change)
                                       : removal(text, map, entry));
    if (error_failed(yaml_parse(&after, arena, *out)) ||
        !json_equal(after.value ? after.value : json_new_object(arena), expected))
        return error_new(ERROR_INPUT, "'%s' cannot be set without changing the YAML around it",
                         change.key);
    return NULL;
}

struct error *yaml_edit(struct span *out, struct arena *arena, struct span text,
                        struct yaml_change change)
{
    struct arena *scratch = arena_new();
    struct error *err = edit(&text, scratch, text, change);

    *out = (struct span){span_copy(arena, text), text.length};
    arena_free(scratch);
    return err;
}
