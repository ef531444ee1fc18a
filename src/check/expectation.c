#include "check/expectation.h"

#include "base/clock.h"
#include "check/vault_counts.h"
#include "world/place.h"
#include "world/secret.h"

#include <string.h>

#define ONLY(source) (1U << (source))
#define TEXT_SOURCES (ONLY(SOURCE_FILE) | ONLY(SOURCE_RUN) | ONLY(SOURCE_URL) | ONLY(SOURCE_VAULT))

static const char *const source_keys[] = {"file", "glob", "run", "url", "vault"};
static const char *const expectation_keys[] = {"exists",  "newer_than", "count", "status",
                                               "matches", "lacks",      "equals"};
static const unsigned suitable_sources[] = {
    [EXPECTS_EXISTS] = ONLY(SOURCE_FILE),
    [EXPECTS_NEWER] = ONLY(SOURCE_FILE),
    [EXPECTS_COUNT] = ONLY(SOURCE_GLOB) | ONLY(SOURCE_VAULT),
    [EXPECTS_STATUS] = ONLY(SOURCE_RUN) | ONLY(SOURCE_URL),
    [EXPECTS_MATCH] = TEXT_SOURCES,
    [EXPECTS_LACK] = TEXT_SOURCES,
    [EXPECTS_EQUAL] = TEXT_SOURCES,
};

/* Models write null for what they leave out. */
static const json_t *given(const json_t *json, const char *key)
{
    const json_t *value = json_object_get(json, key);

    return json_is_null(value) ? NULL : value;
}

static bool is_known_key(const char *key)
{
    size_t sources = COUNT_OF(source_keys), expectations = COUNT_OF(expectation_keys);

    return text_position(key, source_keys, sources) < sources ||
           text_position(key, expectation_keys, expectations) < expectations ||
           text_equal(key, "root") || text_equal(key, "capture");
}

static struct error *check_keys(const json_t *json)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)json, key, value) {
        if (!is_known_key(key))
            return error_new(ERROR_INPUT, "a check has no key '%s'", key);
        if (!text_equal(key, "run") && (json_is_array(value) || json_is_object(value)))
            return error_new(ERROR_INPUT, "`%s` takes one value; put it in quotes", key);
    }
    return NULL;
}

static struct error *pick_one(size_t *out, struct arena *arena, const json_t *json,
                              const char *what, const char *const *keys, size_t count)
{
    struct strings all = {0}, present = {0};

    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(arena, &all, keys[i]);
        if (given(json, keys[i])) {
            ARRAY_PUSH(arena, &present, keys[i]);
            *out = i;
        }
    }
    if (present.count > 1)
        return error_new(ERROR_INPUT, "a check has one %s, not %s", what,
                         strings_join(arena, &present, " and "));
    return present.count ? NULL
                         : error_new(ERROR_INPUT, "a check needs one %s: %s", what,
                                     strings_join(arena, &all, ", "));
}

static struct error *parse_target(struct check *check, struct arena *arena, const json_t *json)
{
    const char *key = source_keys[check->source];
    const json_t *value = given(json, key);

    if (check->source == SOURCE_RUN) {
        check->words = value;
        return json_array_size(value)
                   ? NULL
                   : error_new(ERROR_INPUT,
                               "`run` is a list of arguments, such as [wc, -l, a.txt]");
    }
    check->target = json_as_text(arena, value);
    if (!*check->target)
        return error_new(ERROR_INPUT, "`%s` is empty", key);
    if (check->source == SOURCE_URL && !text_starts_with(check->target, "http://") &&
        !text_starts_with(check->target, "https://"))
        return error_new(ERROR_INPUT, "`url` starts with http:// or https://");
    return check->source == SOURCE_VAULT ? vault_field_require(arena, check->target) : NULL;
}

static struct error *parse_count(struct check *check, struct arena *arena)
{
    size_t length = strspn(check->expected, "<>=");
    const char *sign = arena_strndup(arena, check->expected, length);
    const char *digits = span_copy(arena, span_trim(span_of(check->expected + length)));
    int64_t number;

    if (!text_to_integer(&number, digits) || number < 0 || number == INT64_MAX ||
        (length && !text_listed("=\n==\n<\n<=\n>\n>=\n", sign)))
        return error_new(ERROR_INPUT, "`count` is a number or a bound such as \">= 1\", not '%s'",
                         check->expected);
    check->least = sign[0] == '<' ? 0 : number + text_equal(sign, ">");
    check->most = sign[0] == '>' ? INT64_MAX : number - text_equal(sign, "<");
    return NULL;
}

static struct error *parse_pattern(struct check *check, struct arena *arena, const char *pattern)
{
    struct error *err = regex_compile(&check->pattern, arena, pattern, REGEX_MULTILINE);

    if (!err && check->expects == EXPECTS_EQUAL && !regex_group_count(check->pattern))
        return error_new(ERROR_INPUT, "`capture` needs a group in parentheses around the value");
    return err;
}

static struct error *parse_expectation(struct check *check, struct arena *arena,
                                       const char *capture)
{
    if (capture && check->expects != EXPECTS_EQUAL)
        return error_new(ERROR_INPUT, "`capture` goes with `equals`");
    switch (check->expects) {
    case EXPECTS_EXISTS:
        return text_to_boolean(&check->exists, check->expected)
                   ? NULL
                   : error_new(ERROR_INPUT, "`exists` is true or false, not '%s'", check->expected);
    case EXPECTS_NEWER:
        check->least = INT64_MIN;
        return error_context(clock_parse_duration(&check->most, check->expected), "`newer_than`");
    case EXPECTS_COUNT:
        if (check->source == SOURCE_VAULT && text_starts_with(check->target, VAULT_FIELD_PATHS))
            return error_new(ERROR_INPUT, "`paths` is text; count `notes`");
        return parse_count(check, arena);
    case EXPECTS_STATUS:
        if (!text_to_integer(&check->least, check->expected) || check->least < 0)
            return error_new(ERROR_INPUT, "`status` is a number, not '%s'", check->expected);
        check->most = check->least;
        return NULL;
    case EXPECTS_EQUAL:
        return capture ? parse_pattern(check, arena, capture) : NULL;
    default:
        return parse_pattern(check, arena, check->expected);
    }
}

struct error *check_parse(struct check *out, struct arena *arena, const json_t *json)
{
    size_t source = 0, expects = 0;
    struct error *err;

    if (!json_is_object(json))
        return error_new(ERROR_INPUT, "a check is a map, such as {file: Makefile, exists: true}");
    if ((err = check_keys(json)) ||
        (err = pick_one(&source, arena, json, "probe", source_keys, COUNT_OF(source_keys))) ||
        (err = pick_one(&expects, arena, json, "expectation", expectation_keys,
                        COUNT_OF(expectation_keys))))
        return err;
    if (!(suitable_sources[expects] & ONLY(source)))
        return error_new(ERROR_INPUT, "`%s` does not go with `%s`", expectation_keys[expects],
                         source_keys[source]);
    *out = (struct check){.source = (enum check_source)source,
                          .root = json_as_text(arena, given(json, "root")),
                          .expects = (enum expects)expects,
                          .expected = json_as_text(arena, given(json, expectation_keys[expects]))};
    if ((err = parse_target(out, arena, json)))
        return err;
    return parse_expectation(out, arena, json_as_text(arena, given(json, "capture")));
}

/* So that a check written on one system holds for a checkout with other line ends. */
static struct span with_line_feeds(struct arena *arena, struct span text)
{
    if (!text.length || !memchr(text.data, '\r', text.length))
        return text;

    struct buffer lines = buffer_new(arena);

    for (struct span line; span_next_line(&line, &text);) {
        buffer_add_span(&lines, line);
        buffer_add_char(&lines, '\n');
    }
    return buffer_span(&lines);
}

static size_t line_at(struct span text, const char *position)
{
    size_t line = 1;

    for (const char *c = text.data; c < position; c++)
        line += *c == '\n';
    return line;
}

static bool captures_another(struct regex *pattern, struct span text, struct regex_match match)
{
    struct span first = span_trim(match.groups[1]);
    enum regex_result result;

    while ((result = regex_find(&match, pattern, text, match.end + (match.end == match.start))) ==
           REGEX_MATCH)
        if (!span_equal(span_trim(match.groups[1]), first))
            return true;
    return result == REGEX_GAVE_UP;
}

struct error *check_judge_text(struct check_judgement *out, struct arena *arena,
                               const struct check *check, struct span text)
{
    struct span value = text = with_line_feeds(arena, text.data ? text : span_of(""));
    struct regex_match match;

    *out = (struct check_judgement){0};
    if (check->pattern) {
        enum regex_result result = regex_find(&match, check->pattern, text, 0);

        if (result == REGEX_GAVE_UP)
            return error_new(ERROR_SYSTEM, "the pattern takes too long");
        value = result == REGEX_MATCH ? match.groups[check->expects == EXPECTS_EQUAL]
                                      : (struct span){0};
        out->line = value.data ? line_at(text, value.data) : 0;
    }
    if (value.data)
        out->value = text_valid(arena, span_trim(value));
    if (check->expects == EXPECTS_EQUAL)
        out->passed = text_equal(out->value, span_copy(arena, span_trim(span_of(check->expected))));
    else
        out->passed = (out->value != NULL) == (check->expects == EXPECTS_MATCH);
    out->ambiguous = check->expects == EXPECTS_EQUAL && check->pattern && value.data &&
                     !out->passed && captures_another(check->pattern, text, match);
    return NULL;
}

struct error *check_read_file(const char **out, struct arena *arena, struct world *world,
                              const char *root_name, const char *path)
{
    struct place file;
    struct span text;
    struct error *err;

    if ((err = place_find(&file, arena, world, root_name, path)) ||
        (err = place_read(&text, arena, &file)))
        return err;
    *out = text_valid(arena, with_line_feeds(arena, secret_mask(arena, text)));
    return NULL;
}
