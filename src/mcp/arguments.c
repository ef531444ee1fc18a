#include "mcp/arguments.h"

#include <math.h>

enum { QUOTED_LENGTH = 40, LONGEST_EMBEDDED = 64 * 1024 };

static bool has_type(const json_t *value, const char *type)
{
    if (text_equal(type, "integer"))
        return json_is_number(value) && json_number_value(value) == trunc(json_number_value(value));
    if (text_equal(type, "boolean"))
        return json_is_boolean(value);
    if (text_equal(type, "array"))
        return json_is_array(value);
    return text_equal(type, "object") ? json_is_object(value) : json_is_string(value);
}

static struct error *check_value(struct arena *arena, const json_t *schema, const json_t *value)
{
    const char *type = json_get_text(schema, "type");
    struct strings choices = json_strings(arena, json_object_get(schema, "enum"));
    double least = json_get_number(schema, "minimum", 0),
           most = json_get_number(schema, "maximum", INT32_MAX);
    struct error *err = NULL;

    if (!has_type(value, type))
        return error_new(ERROR_INPUT, "expected JSON of the type %s", type);
    if (choices.count && !strings_contain(&choices, json_string_value(value)))
        return error_new(ERROR_INPUT, "expected one of %s", strings_join(arena, &choices, ", "));
    if (json_is_number(value) &&
        (json_number_value(value) < least || json_number_value(value) > most))
        return error_new(ERROR_INPUT, "expected a number from %.0f to %.0f", least, most);
    for (size_t i = 0; !err && i < json_array_size(value); i++)
        err = error_context(
            check_value(arena, json_object_get(schema, "items"), json_array_get(value, i)),
            "item %zu", i + 1);
    return err;
}

/* Models often send JSON inside a string, and a claim's number without quotes. */
static json_t *unwrapped(struct arena *arena, const char *key, const json_t *schema, json_t *value)
{
    json_t *inner;

    if (json_is_integer(value) && text_equal(key, "claim"))
        return json_own(arena, json_text(json_format(arena, value)));
    if (!json_is_string(value) || has_type(value, json_get_text(schema, "type")) ||
        json_string_length(value) > LONGEST_EMBEDDED)
        return value;
    return error_failed(json_parse(&inner, arena, span_of(json_string_value(value)))) ? value
                                                                                      : inner;
}

static struct error *unknown_key(struct arena *arena, json_t *properties, const char *key)
{
    struct strings known = {0};
    const char *name;
    json_t *schema;

    json_object_foreach (properties, name, schema)
        ARRAY_PUSH(arena, &known, name);
    return error_new(ERROR_INPUT, "'%s' is not an argument; this tool takes %s",
                     text_one_line(arena, key, QUOTED_LENGTH), strings_join(arena, &known, ", "));
}

struct error *arguments_read(json_t **out, struct arena *arena, const json_t *schema,
                             const json_t *given)
{
    json_t *properties = json_object_get(schema, "properties"), *value;
    struct strings required = json_strings(arena, json_object_get(schema, "required"));
    const char *key;
    struct error *err;

    *out = json_new_object(arena);
    json_object_foreach ((json_t *)given, key, value) {
        const json_t *property = json_object_get(properties, key);

        if (json_is_null(value) || text_equal(json_string_value(value), ""))
            continue;
        if (!property)
            return unknown_key(arena, properties, key);
        value = unwrapped(arena, key, property, value);
        if ((err = check_value(arena, property, value)))
            return error_context(err, "%s", key);
        if (!json_is_object(value) || json_object_size(value))
            json_object_set(*out, key, value);
    }
    ARRAY_EACH (name, &required)
        if (!json_object_get(*out, *name))
            return error_new(ERROR_INPUT, "'%s' is required", *name);
    return NULL;
}
