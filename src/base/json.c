#include "base/json.h"

#include <math.h>
#include <stdlib.h>

/* Enough digits for every number that doxa writes, and few enough that 0.746 prints as 0.746. */
#define NUMBER_FORMAT JSON_REAL_PRECISION(12)

static void release(void *value)
{
    json_decref(value);
}

json_t *json_own(struct arena *arena, json_t *value)
{
    if (value)
        arena_defer(arena, release, value);
    return value;
}

json_t *json_new_object(struct arena *arena)
{
    return json_own(arena, json_object());
}

json_t *json_new_array(struct arena *arena)
{
    return json_own(arena, json_array());
}

struct error *json_parse(json_t **out, struct arena *arena, struct span text)
{
    json_error_t problem;

    *out =
        json_own(arena, json_loadb(text_or(text.data, ""), text.length, JSON_DECODE_ANY, &problem));
    return *out ? NULL : error_new(ERROR_INPUT, "not valid JSON: %s", problem.text);
}

struct error *json_check_size(struct span text)
{
    enum { MOST_VALUES = 500000 };
    size_t values = 0;
    bool quoted = false;

    for (size_t at = 0; text.length > MOST_VALUES && at < text.length; at++) {
        char byte = text.data[at];

        at += byte == '\\';
        quoted ^= byte == '"';
        values += !quoted && (byte == ',' || byte == '[' || byte == '{');
    }
    return values > MOST_VALUES ? error_new(ERROR_INPUT, "more than the limit of 500,000 values")
                                : NULL;
}

/* The code unit of the `\u` escape at that offset, or -1. */
static long escaped_unit(struct span text, size_t at)
{
    char digits[5] = "";

    if (at + 6 > text.length || text.data[at] != '\\' || text.data[at + 1] != 'u')
        return -1;
    memcpy(digits, text.data + at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

struct error *json_parse_loosely(json_t **out, size_t *line, struct arena *arena, struct span text)
{
    enum { HALF_MASK = 0xfc00, HIGH_HALF = 0xd800, LOW_HALF = 0xdc00 };
    char *copy = span_copy(arena, text);
    json_error_t problem;

    for (size_t at = 0; at < text.length; at += text.data[at] == '\\' ? 2 : 1) {
        long unit = escaped_unit(text, at), half = unit & HALF_MASK;

        if (half == HIGH_HALF && (escaped_unit(text, at + 6) & HALF_MASK) == LOW_HALF)
            at += 6;
        else if (!unit || half == HIGH_HALF || half == LOW_HALF)
            memcpy(copy + at + 2, (const char[]){'0', '0', '2', '0'}, 4);
    }
    *out = json_own(
        arena, json_loadb(copy, text.length, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &problem));
    if (!*out && line)
        *line = problem.line > 0 ? (size_t)problem.line : 1;
    return *out ? NULL : error_new(ERROR_INPUT, "not valid JSON: %s", problem.text);
}

static int collect(const char *bytes, size_t length, void *buffer)
{
    buffer_add(buffer, bytes, length);
    return 0;
}

static char *dump(struct arena *arena, const json_t *value, size_t flags)
{
    struct buffer text = buffer_new(arena);

    json_dump_callback(value ? value : json_null(), collect, &text,
                       flags | JSON_ENCODE_ANY | NUMBER_FORMAT);
    return text.data;
}

char *json_format(struct arena *arena, const json_t *value)
{
    return dump(arena, value, JSON_COMPACT);
}

char *json_canonical(struct arena *arena, const json_t *value)
{
    return dump(arena, value, JSON_COMPACT | JSON_SORT_KEYS);
}

json_t *json_text(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();

    if (!string) {
        struct arena *scratch = arena_new();

        string = json_string(text_valid(scratch, span_of(text)));
        arena_free(scratch);
    }
    return string;
}

json_t *json_rounded(double number)
{
    return json_real(round(number * 1000) / 1000);
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text));
}

void json_set_present(json_t *object, const char *key, const char *text)
{
    if (text)
        json_set_text(object, key, text);
}

void json_set_count(json_t *object, const char *key, size_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

void json_set_flag(json_t *object, const char *key, bool flag)
{
    json_object_set_new(object, key, json_boolean(flag));
}

json_t *json_at_path(struct arena *arena, const json_t *object, const char *path)
{
    struct strings keys = text_split(arena, path, '.');
    json_t *value = (json_t *)object;

    ARRAY_EACH (key, &keys)
        value = json_object_get(value, *key);
    return value;
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

double json_get_number(const json_t *object, const char *key, double fallback)
{
    const json_t *value = json_object_get(object, key);

    if (json_is_number(value))
        return json_number_value(value);
    text_to_number(&fallback, json_string_value(value));
    return fallback;
}

bool json_get_flag(const json_t *object, const char *key, bool fallback)
{
    const json_t *value = json_object_get(object, key);

    if (json_is_boolean(value))
        return json_is_true(value);
    text_to_boolean(&fallback, json_string_value(value));
    return fallback;
}

struct strings json_strings(struct arena *arena, const json_t *value)
{
    struct strings strings = {0};

    if (json_is_string(value))
        ARRAY_PUSH(arena, &strings, json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        if (json_is_string(json_array_get(value, i)))
            ARRAY_PUSH(arena, &strings, json_string_value(json_array_get(value, i)));
    return strings;
}

json_t *strings_json(struct arena *arena, const struct strings *strings)
{
    json_t *array = json_new_array(arena);

    ARRAY_EACH (text, strings)
        json_array_append_new(array, json_text(*text));
    return array;
}

const char *json_as_text(struct arena *arena, const json_t *value)
{
    if (!value || json_is_null(value))
        return NULL;
    return json_is_string(value) ? json_string_value(value) : json_format(arena, value);
}
