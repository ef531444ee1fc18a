#include "note/typed_stamp.h"

#include "note/splice.h"

enum { TYPED_KEYS = 3 };

static const char *const typed_keys[TYPED_KEYS] = {STAMP_VERIFIED, STAMP_VERIFIED_DATE,
                                                   STAMP_EVIDENCE};

/* Offsets are into the line. */
struct typed_line {
    const char *key; /* one of typed_keys */
    size_t key_start, value_start;
};

bool typed_stamp_has_key(const char *name)
{
    return text_position(name, typed_keys, TYPED_KEYS) < TYPED_KEYS;
}

static size_t after_any(struct span line, size_t at, const char *characters)
{
    while (at < line.length && line.data[at] && strchr(characters, line.data[at]))
        at++;
    return at;
}

/* Keys are read in any case, with a dash or a space for the underscore. */
static bool spells(struct span text, const char *key)
{
    for (size_t i = 0; key[i]; i++) {
        if (i == text.length)
            return false;
        if (key[i] == '_' ? !strchr("_- ", text.data[i]) : (text.data[i] | 0x20) != key[i])
            return false;
    }
    return true;
}

/* The key may stand after a bullet, and in bold. */
static bool read_line(struct typed_line *out, struct span line)
{
    size_t start = after_any(line, 0, " \t>-*+");

    for (size_t i = 0; i < TYPED_KEYS; i++) {
        if (!spells(span_slice(line, start, line.length), typed_keys[i]))
            continue;

        size_t colon = after_any(line, start + strlen(typed_keys[i]), "*");

        if (colon < line.length && line.data[colon] == ':') {
            size_t value = after_any(line, after_any(line, colon + 1, "*"), " \t");

            *out = (struct typed_line){typed_keys[i], start, value};
            return true;
        }
    }
    return false;
}

/* Quotes are YAML's, but a bare value is text to the end of the line, whatever it holds. */
static const char *value_of(struct arena *arena, struct span line, struct typed_line typed)
{
    struct span value = span_trim(span_slice(line, typed.value_start, line.length));
    bool is_quoted = span_starts_with(value, "\"") || span_starts_with(value, "'") ||
                     span_starts_with(value, "“");
    struct yaml parsed;

    if (is_quoted && !error_failed(yaml_parse(&parsed, arena, value)) &&
        json_is_string(parsed.value))
        return json_string_value(parsed.value);
    return text_valid(arena, value);
}

bool typed_stamp_read(struct typed_stamp *out, struct arena *arena, struct span text, size_t offset)
{
    size_t start = line_start(text, offset), end = start;
    struct span line, rest = span_slice(text, start, text.length);
    struct typed_line typed;
    json_t *written = NULL;

    while (span_next_line(&line, &rest) && read_line(&typed, line) &&
           !json_object_get(written, typed.key) && !memmem(line.data, line.length, "<!--", 4)) {
        if (!written)
            written = json_new_object(arena);
        json_set_text(written, typed.key, value_of(arena, line, typed));
        end = text.length - rest.length;
    }
    if (!written)
        return false;

    const char *yaml = yaml_format(arena, written, YAML_IN_FILE);
    json_t *keys = stamp_read(NULL, arena, span_of(yaml), STAMP_COMMENT, 1).keys;

    if (!json_object_get(keys, STAMP_VERIFIED))
        return false;
    *out = (struct typed_stamp){keys, start, end};
    return true;
}

static void add_value(struct buffer *lines, const json_t *value, const char *newline)
{
    buffer_printf(lines, "%s%s", yaml_format(lines->arena, value, YAML_IN_COMMENT), newline);
}

const char *typed_stamp_edit(struct arena *arena, const struct note *note,
                             const struct typed_stamp *stamp, const json_t *changes)
{
    struct span line, margin = {0}, rest = span_slice(note->text, stamp->start, stamp->end);
    struct buffer lines = buffer_new(arena);
    json_t *left = json_new_object(arena);
    struct typed_line typed;

    json_object_update(left, (json_t *)changes);
    while (span_next_line(&line, &rest) && read_line(&typed, line)) {
        const json_t *value = json_object_get(changes, typed.key);

        margin = span_slice(line, 0, typed.key_start);
        json_object_del(left, typed.key);
        if (!value) {
            buffer_add_span(&lines, line);
            buffer_add_text(&lines, note->newline);
        } else if (!json_is_null(value)) {
            buffer_add_span(&lines, span_slice(line, 0, typed.value_start));
            add_value(&lines, value, note->newline);
        }
    }
    while (margin.length && margin.data[margin.length - 1] == '*')
        margin.length--;
    for (size_t i = 0; i < TYPED_KEYS; i++) {
        if (!json_is_string(json_object_get(left, typed_keys[i])))
            continue;
        buffer_add_span(&lines, margin);
        buffer_printf(&lines, "%s: ", typed_keys[i]);
        add_value(&lines, json_object_get(left, typed_keys[i]), note->newline);
    }
    return lines.data;
}
