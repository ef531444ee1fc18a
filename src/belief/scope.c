#include "belief/scope.h"

#include "note/yaml.h"

#include <string.h>

struct error *scope_read(json_t **out, struct arena *arena, const char *text)
{
    struct yaml yaml;
    struct error *err = yaml_parse(&yaml, arena, span_of(text));

    *out = yaml.value;
    if (err || yaml.map)
        return err;
    *out = json_new_object(arena);

    struct strings pairs = text_split(arena, text, ',');

    ARRAY_EACH (pair, &pairs) {
        const char *equals = strchr(*pair, '=');

        if (!equals)
            return error_new(ERROR_INPUT, "expected a mapping such as '{key: value}'");
        json_set_text(*out, text_fold(arena, (struct span){*pair, (size_t)(equals - *pair)}),
                      text_fold(arena, span_of(equals + 1)));
    }
    return NULL;
}

int scope_fit(const json_t *scope, const json_t *wanted)
{
    const char *key;
    json_t *value;
    int matches = 0;

    json_object_foreach ((json_t *)scope, key, value) {
        const json_t *asked = json_object_get(wanted, key);

        if (asked && !json_equal(asked, value) &&
            !(json_is_string(asked) &&
              text_equal_nocase(json_string_value(asked), json_string_value(value))))
            return -1;
        matches += asked != NULL;
    }
    return matches;
}
