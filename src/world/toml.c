#include "world/toml.h"

#include "base/json.h"
#include "base/map.h"
#include "base/regex.h"
#include "note/splice.h"

enum { DEEPEST = 64 };

#define SCALAR \
    "\\G(?:true|false|[-+]?(?:inf|nan)|0[xob][0-9A-Fa-f_]+|(?:\\d{4}-\\d\\d-\\d\\d[Tt ])?" \
    "\\d\\d:\\d\\d(?::[\\d.]+)?(?:[Zz]|[-+]\\d\\d:\\d\\d)?|\\d{4}-\\d\\d-\\d\\d" \
    "|[-+]?\\d[\\d_]*(?:\\.[\\d_]+)?(?:[eE][-+]?[\\d_]+)?)"

struct toml_scanner {
    struct arena *arena;
    struct span text;
    size_t at;
    const char *problem; /* the first */
    size_t problem_at;
    struct regex *scalar;
    struct strings table;
    struct map defined, repeats; /* paths; and how often each array of tables has been opened */
};

static bool fail(struct toml_scanner *scanner, size_t at, const char *problem)
{
    if (!scanner->problem) {
        scanner->problem = problem;
        scanner->problem_at = at;
    }
    return false;
}

static char peek(const struct toml_scanner *scanner)
{
    return scanner->at < scanner->text.length ? scanner->text.data[scanner->at] : '\0';
}

static bool take(struct toml_scanner *scanner, const char *token)
{
    bool found =
        span_starts_with(span_slice(scanner->text, scanner->at, scanner->text.length), token);

    scanner->at += found ? strlen(token) : 0;
    return found;
}

static void skip_blanks(struct toml_scanner *scanner)
{
    while (is_blank(peek(scanner)))
        scanner->at++;
}

/* Goes past the end of the line, if only blanks and a comment come before it. */
static bool take_line_end(struct toml_scanner *scanner)
{
    skip_blanks(scanner);
    if (peek(scanner) == '#') {
        scanner->at = line_after(scanner->text, scanner->at);
        return true;
    }
    return take(scanner, "\n") || take(scanner, "\r\n");
}

static void skip_empty_lines(struct toml_scanner *scanner)
{
    while (take_line_end(scanner))
        continue;
}

static bool take_string(struct toml_scanner *scanner)
{
    size_t start = scanner->at;
    bool basic = peek(scanner) == '"';
    const char *mark = basic ? "\"" : "'", *marks = basic ? "\"\"\"" : "'''";
    bool is_long = take(scanner, marks);

    scanner->at += !is_long;
    while (!take(scanner, is_long ? marks : mark)) {
        if (basic && take(scanner, "\\") &&
            (!peek(scanner) || !strchr("btnfre\"\\xuU \t\r\n", peek(scanner))))
            return fail(scanner, scanner->at, "a backslash in double quotes must be doubled");
        if (!peek(scanner) || (!is_long && peek(scanner) == '\n'))
            return fail(scanner, start, "a string is not closed");
        scanner->at++;
    }
    for (int extra = 0; is_long && extra < 2; extra++)
        take(scanner, mark);
    return true;
}

static const char *key_name(struct arena *arena, struct span written)
{
    json_t *name;

    if (*written.data == '"' && !error_failed(json_parse(&name, arena, written)))
        return json_string_value(name);
    return span_copy(arena,
                     *written.data == '\'' ? span_slice(written, 1, written.length - 1) : written);
}

static bool take_key(struct strings *path, struct toml_scanner *scanner)
{
    do {
        skip_blanks(scanner);

        size_t start = scanner->at;

        while (is_alphanumeric(peek(scanner)) || peek(scanner) == '_' || peek(scanner) == '-')
            scanner->at++;
        if (scanner->at == start &&
            !((peek(scanner) == '"' || peek(scanner) == '\'') && take_string(scanner)))
            return fail(scanner, start, "a key is expected");
        ARRAY_PUSH(scanner->arena, path,
                   key_name(scanner->arena, span_slice(scanner->text, start, scanner->at)));
        skip_blanks(scanner);
    } while (path->count < DEEPEST && take(scanner, "."));
    return true;
}

static bool take_assignment(struct strings *path, struct toml_scanner *scanner)
{
    if (!take_key(path, scanner) || !take(scanner, "="))
        return fail(scanner, scanner->at, "'=' is expected after a key");
    skip_blanks(scanner);
    return true;
}

static bool take_scalar(struct toml_scanner *scanner)
{
    size_t start = scanner->at;
    struct regex_match match;

    if (peek(scanner) == '"' || peek(scanner) == '\'')
        return take_string(scanner);

    struct span line =
        span_slice(scanner->text, start, start + strcspn(scanner->text.data + start, ",\n"));

    if (regex_find(&match, scanner->scalar, line, 0) != REGEX_MATCH)
        return fail(scanner, start, "a value is expected; text needs quotes");
    scanner->at += match.end;
    return true;
}

static bool take_value(struct toml_value *out, struct toml_scanner *scanner, int depth);

/* What an array or an inline table holds, up to and with its closing bracket. */
static bool take_members(struct toml_value *out, struct toml_scanner *scanner, const char *closing,
                         int depth)
{
    struct toml_value **link = &out->first;

    if (depth == DEEPEST)
        return fail(scanner, out->start, "values are nested too deeply");
    do {
        skip_empty_lines(scanner);
        if (!peek(scanner) || peek(scanner) == *closing)
            break;

        struct toml_value *member = arena_alloc(scanner->arena, sizeof *member);

        if (*closing == '}' && !take_assignment(&member->key, scanner))
            return false;
        if (!take_value(member, scanner, depth + 1))
            return false;
        *link = member;
        link = &member->next;
        skip_empty_lines(scanner);
    } while (take(scanner, ","));
    return take(scanner, closing) || fail(scanner, out->start, "a list or table is not closed");
}

static bool take_value(struct toml_value *out, struct toml_scanner *scanner, int depth)
{
    bool taken;

    out->start = scanner->at;
    if (take(scanner, "["))
        taken = take_members(out, scanner, "]", depth);
    else if (take(scanner, "{"))
        taken = take_members(out, scanner, "}", depth);
    else
        taken = take_scalar(scanner);
    out->end = scanner->at;
    return taken;
}

/* Each table of an array is a place of its own. */
static bool define(struct toml_scanner *scanner, const struct toml_statement *statement,
                   bool repeats)
{
    struct buffer name = buffer_new(scanner->arena);

    ARRAY_EACH (part, &statement->path) {
        const size_t *count = map_get(&scanner->repeats, name.data);

        buffer_printf(&name, "[%zu]%zu:%s", count ? *count : 0, strlen(*part), *part);
    }

    size_t *count = map_get(&scanner->repeats, name.data);

    if (map_get(&scanner->defined, name.data) && !(repeats && count))
        return fail(scanner, statement->start,
                    arena_printf(scanner->arena, "'%s' is defined twice",
                                 strings_join(scanner->arena, &statement->path, ".")));
    map_put(&scanner->defined, scanner->arena, name.data, scanner);
    if (repeats && !count)
        map_put(&scanner->repeats, scanner->arena, name.data,
                count = arena_alloc(scanner->arena, sizeof *count));
    if (repeats)
        ++*count;
    return true;
}

static bool take_statement(struct toml_statement *out, struct toml_scanner *scanner)
{
    *out = (struct toml_statement){.start = line_start(scanner->text, scanner->at)};

    bool repeats = take(scanner, "[[");

    out->adds_to_array = repeats;
    out->is_header = repeats || take(scanner, "[");
    if (out->is_header) {
        if (!take_key(&out->path, scanner) || !take(scanner, repeats ? "]]" : "]"))
            return fail(scanner, scanner->at, "a table's header is not closed");
        scanner->table = out->path;
    } else {
        ARRAY_EACH (part, &scanner->table)
            ARRAY_PUSH(scanner->arena, &out->path, *part);
        if (!take_assignment(&out->path, scanner))
            return false;
        out->value_start = scanner->at;
        out->value = arena_alloc(scanner->arena, sizeof *out->value);
        if (!take_value(out->value, scanner, 0))
            return false;
        out->value_end = scanner->at;
    }
    if (!take_line_end(scanner) && scanner->at < scanner->text.length)
        return fail(scanner, scanner->at, "the line should end here");
    out->end = scanner->at;
    return define(scanner, out, repeats);
}

struct error *toml_scan(struct toml *out, struct arena *arena, struct span text)
{
    struct toml_scanner scanner = {
        arena, {span_copy(arena, text), text.length}, .scalar = regex_builtin(arena, SCALAR, 0)};
    struct toml_statement statement;

    *out = (struct toml){0};
    for (skip_empty_lines(&scanner); scanner.at < text.length; skip_empty_lines(&scanner)) {
        if (!take_statement(&statement, &scanner)) {
            out->error_line = line_number(text, scanner.problem_at);
            return error_new(ERROR_INPUT, "not valid TOML: %s", scanner.problem);
        }
        ARRAY_PUSH(arena, out, statement);
    }
    return NULL;
}
