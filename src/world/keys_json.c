/* JSON with comments, trailing commas and JSON5's bare keys. Jansson reads none of those, and does
 * not tell on which line a value stands. */
#include "world/keys_builder.h"

#include <stdlib.h>

struct json_scanner {
    struct keys_builder *builder;
    const char *at;
    const char *problem; /* set once, with `at` left where it arose */
};

static bool fail(struct json_scanner *scanner, const char *problem)
{
    if (!scanner->problem)
        scanner->problem = problem;
    return false;
}

static size_t current_line(struct json_scanner *scanner)
{
    return keys_line_at(scanner->builder, (size_t)(scanner->at - scanner->builder->text.data));
}

/* A comment that is never closed is left in place, where it is an error. */
static void skip_space(struct json_scanner *scanner)
{
    for (;;) {
        const char *at = scanner->at;

        if (is_space(*at))
            scanner->at++;
        else if (at[0] == '/' && at[1] == '/')
            scanner->at += strcspn(at, "\r\n");
        else if (at[0] == '/' && at[1] == '*' && strstr(at + 2, "*/"))
            scanner->at = strstr(at + 2, "*/") + 2;
        else
            return;
    }
}

static bool take(struct json_scanner *scanner, char mark)
{
    skip_space(scanner);
    if (*scanner->at != mark)
        return false;
    scanner->at++;
    return true;
}

static bool at_string(const struct json_scanner *scanner)
{
    return *scanner->at == '"' || *scanner->at == '\'';
}

static bool take_string(const char **out, struct json_scanner *scanner)
{
    const char *start = scanner->at + 1, *end = start;

    for (; *end != *scanner->at; end++) {
        if (!*end || *end == '\n')
            return fail(scanner, "a string is not closed");
        if (*end == '\\' && end[1])
            end++;
    }
    *out = keys_unescape(scanner->builder->arena, (struct span){start, (size_t)(end - start)});
    scanner->at = end + 1;
    return true;
}

static const char *take_word(struct json_scanner *scanner)
{
    const char *start = scanner->at;

    while (is_alphanumeric(*scanner->at) || (*scanner->at && strchr("_$+-.", *scanner->at)))
        scanner->at++;
    return arena_strndup(scanner->builder->arena, start, (size_t)(scanner->at - start));
}

static bool take_scalar(const char **out, struct json_scanner *scanner)
{
    static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
    char *end;

    if (at_string(scanner))
        return take_string(out, scanner);
    *out = take_word(scanner);
    if (text_position(*out, words, COUNT_OF(words)) < COUNT_OF(words))
        return true;
    (void)strtod(*out, &end);
    return (**out && !*end) || fail(scanner, "a value is expected");
}

static bool take_name(const char **out, struct json_scanner *scanner)
{
    if (!at_string(scanner)) {
        *out = take_word(scanner);
        if (!**out)
            return fail(scanner, "a key is expected");
    } else if (!take_string(out, scanner)) {
        return false;
    }
    return take(scanner, ':') || fail(scanner, "':' is expected after a key");
}

static bool take_opening(enum key_shape *out, struct json_scanner *scanner)
{
    *out = KEY_SCALAR;
    if (take(scanner, '{'))
        *out = KEY_MAPPING;
    else if (take(scanner, '['))
        *out = KEY_LIST;
    return *out != KEY_SCALAR;
}

/* What a mapping or a list holds, up to and with its closing bracket. */
static bool take_members(struct json_scanner *scanner, size_t parent, enum key_shape kind,
                         int depth)
{
    char closing = kind == KEY_MAPPING ? '}' : ']';
    size_t count = 0;

    if (depth == KEYS_DEEPEST)
        return fail(scanner, "values are nested too deeply");
    do {
        if (take(scanner, closing))
            return true;
        if (scanner->builder->keys->count >= KEYS_MOST)
            return fail(scanner, "there are more than a million values");

        struct key_entry entry = {.line = current_line(scanner)};
        const char *name;

        if (kind == KEY_LIST)
            name = arena_printf(scanner->builder->arena, "%zu", count++);
        else if (!take_name(&name, scanner))
            return false;
        if (!take_opening(&entry.kind, scanner) && !take_scalar(&entry.value, scanner))
            return false;

        size_t added = keys_add(scanner->builder, parent, name, entry);

        if (entry.kind != KEY_SCALAR && !take_members(scanner, added, entry.kind, depth + 1))
            return false;
    } while (take(scanner, ','));
    return take(scanner, closing) || fail(scanner, "a comma or a closing bracket is expected");
}

struct error *keys_parse_json(struct keys_builder *builder)
{
    struct json_scanner scanner = {.builder = builder, .at = builder->text.data};
    const char *end = builder->text.data + builder->text.length, *lone_value;
    enum key_shape kind;

    if (take_opening(&kind, &scanner))
        take_members(&scanner, KEY_NO_PARENT, kind, 0);
    else if (scanner.at < end)
        take_scalar(&lone_value, &scanner);
    if (!scanner.problem)
        skip_space(&scanner);
    if (scanner.at < end)
        fail(&scanner, "the file should end here");
    if (scanner.problem)
        return keys_fail(builder, current_line(&scanner), "JSON", scanner.problem);
    return NULL;
}
