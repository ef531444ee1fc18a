#include "check/expectation.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "check/vault_counts.h"

#include <math.h>

enum { MOST_PARTS = 20, HIGHEST_PORT = 65535 };

static const double DEFAULT_BAND = 0.1;

#define ONLY(source) (1U << (source))
#define NAMES (ONLY(SOURCE_KEY) | ONLY(SOURCE_SYMBOL))
#define TEXTS \
    (ONLY(SOURCE_FILE) | ONLY(SOURCE_RUN) | ONLY(SOURCE_URL) | ONLY(SOURCE_VAULT) | \
     ONLY(SOURCE_SQLITE) | NAMES)

static const char *const source_keys[] = {"file",        "glob",   "run",       "url",
                                          "vault",       "sqlite", "listening", "process",
                                          "certificate", "all",    "key",       "symbol"};
static const char *const expectation_keys[] = {"exists", "newer_than", "valid_for", "count",
                                               "status", "value",      "about",     "matches",
                                               "lacks",  "equals"};
static const char *const other_keys[] = {"root", "capture", "query", "within", "last", "encoding"};
static const unsigned suitable_sources[] = {
    [EXPECTS_EXISTS] = ONLY(SOURCE_FILE) | NAMES | ONLY(SOURCE_LISTENING) | ONLY(SOURCE_PROCESS),
    [EXPECTS_NEWER] = TEXTS & ~ONLY(SOURCE_VAULT),
    [EXPECTS_VALID] = ONLY(SOURCE_CERTIFICATE),
    [EXPECTS_COUNT] = ONLY(SOURCE_GLOB) | ONLY(SOURCE_VAULT) | ONLY(SOURCE_KEY) |
                      ONLY(SOURCE_SQLITE) | ONLY(SOURCE_PROCESS),
    [EXPECTS_STATUS] = ONLY(SOURCE_RUN) | ONLY(SOURCE_URL),
    [EXPECTS_VALUE] = TEXTS | ONLY(SOURCE_GLOB),
    [EXPECTS_ABOUT] = TEXTS | ONLY(SOURCE_GLOB),
    [EXPECTS_MATCH] = TEXTS,
    [EXPECTS_LACK] = TEXTS,
    [EXPECTS_EQUAL] = TEXTS,
};

/* Models write null for what they leave out. */
static const json_t *given(const json_t *json, const char *key)
{
    const json_t *value = json_object_get(json, key);

    return json_is_null(value) ? NULL : value;
}

static const char *given_text(struct arena *arena, const json_t *json, const char *key)
{
    return json_as_text(arena, given(json, key));
}

static bool is_among(const char *key, const char *const *keys, size_t count)
{
    return text_position(key, keys, count) < count;
}

static struct error *check_keys(const json_t *json)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)json, key, value) {
        bool takes_list = text_equal(key, "run") || text_equal(key, "all") ||
                          (text_equal(key, "equals") && given(json, "key"));

        if (!is_among(key, source_keys, COUNT_OF(source_keys)) &&
            !is_among(key, expectation_keys, COUNT_OF(expectation_keys)) &&
            !is_among(key, other_keys, COUNT_OF(other_keys)))
            return error_new(ERROR_INPUT, "a check has no key '%s'", key);
        if (json_is_object(value) || (json_is_array(value) && !takes_list))
            return error_new(ERROR_INPUT, "`%s` takes one value; put it in quotes", key);
    }
    return NULL;
}

/* Sets `out` to the position of the one of `keys` that is given, or to `count` if none is. */
static struct error *pick_one(size_t *out, struct arena *arena, const json_t *json,
                              const char *what, const char *const *keys, size_t count)
{
    struct strings present = {0};

    *out = count;
    for (size_t i = 0; i < count; i++) {
        bool holds_name =
            text_equal(keys[i], "file") && (given(json, "key") || given(json, "symbol"));

        if (given(json, keys[i]) && !holds_name) {
            ARRAY_PUSH(arena, &present, keys[i]);
            *out = i;
        }
    }
    if (present.count > 1)
        return error_new(ERROR_INPUT, "a check has one %s, not %s", what,
                         strings_join(arena, &present, " and "));
    return NULL;
}

static struct error *lacks_one(struct arena *arena, const char *what, const char *const *keys,
                               size_t count)
{
    const struct strings all = {(const char **)keys, count, count};

    return error_new(ERROR_INPUT, "a check needs one %s: %s", what,
                     strings_join(arena, &all, ", "));
}

static struct error *parse_parts(struct check *check, struct arena *arena, const json_t *json)
{
    size_t count = json_array_size(check->words);

    if (!count || count > MOST_PARTS || json_object_size(json) > 1U + (check->root != NULL))
        return error_new(ERROR_INPUT, "`all` is a list of 1 to 20 checks, and takes only `root`");
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(check->words, i);
        struct check part;
        struct error *err = given(item, "all") ? error_new(ERROR_INPUT, "`all` does not nest")
                                               : check_parse(&part, arena, item);

        if (err)
            return error_context(err, "part %zu of `all`", i + 1);
    }
    return NULL;
}

static struct error *parse_target(struct check *check, struct arena *arena, const json_t *json)
{
    const char *key = source_keys[check->source];
    int64_t port;

    if (check->source == SOURCE_RUN) {
        check->words = given(json, key);
        if (!json_array_size(check->words))
            return error_new(ERROR_INPUT, "`run` is a list of arguments, such as [wc, -l, a.txt]");
        return NULL;
    }
    check->target = given_text(arena, json, key);
    if (!*check->target)
        return error_new(ERROR_INPUT, "`%s` is empty", key);
    if (ONLY(check->source) & NAMES) {
        check->name = check->target;
        check->target = given_text(arena, json, "file");
    }
    if (check->source == SOURCE_KEY && !check->target)
        return error_new(ERROR_INPUT, "`key` needs the `file` that has it");
    if ((check->source == SOURCE_SQLITE) != (check->query != NULL))
        return error_new(ERROR_INPUT, "`sqlite` and `query` go together");
    if (check->source == SOURCE_LISTENING &&
        (!text_to_integer(&port, check->target) || port < 1 || port > HIGHEST_PORT))
        return error_new(ERROR_INPUT, "`listening` is a port's number, not '%s'", check->target);
    if (check->source == SOURCE_URL && !text_starts_with(check->target, "http://") &&
        !text_starts_with(check->target, "https://"))
        return error_new(ERROR_INPUT, "`url` starts with http:// or https://");
    return check->source == SOURCE_VAULT ? vault_field_require(arena, check->target) : NULL;
}

/* Reads a text that is one number, with or without a unit. */
static bool read_number(struct written_value *out, struct arena *arena, const char *text)
{
    const char *trimmed = span_copy(arena, span_trim(span_of(text)));
    struct written_values values = values_in_prose(arena, trimmed);

    if (values.count != 1)
        return false;
    *out = values.items[0];
    return out->form == VALUE_NUMBER && out->start == 0 && !trimmed[out->unit_end];
}

static struct error *parse_bound(struct check *check, struct arena *arena)
{
    size_t length = strspn(check->expected, "<>=");
    const char *sign = arena_strndup(arena, check->expected, length);
    bool is_count = check->expects == EXPECTS_COUNT;

    if (!read_number(&check->number, arena, check->expected + length) ||
        (length && !text_listed("=\n==\n<\n<=\n>\n>=\n", sign)) ||
        (is_count && (check->number.number < 0 || strchr(check->number.digits, '.'))))
        return error_new(ERROR_INPUT, "`%s` is a number or a bound such as \">= 1\", not '%s'",
                         expectation_keys[check->expects], check->expected);
    check->least = check->most = check->number.number;
    if (sign[0] == '<')
        check->least = -INFINITY;
    if (sign[0] == '>')
        check->most = INFINITY;
    if (text_equal(sign, "<"))
        check->most = nextafter(check->most, -INFINITY);
    if (text_equal(sign, ">"))
        check->least = nextafter(check->least, INFINITY);
    return NULL;
}

static struct error *parse_band(struct check *check, struct arena *arena, const char *within)
{
    struct written_value width;

    if (!read_number(&check->number, arena, check->expected))
        return error_new(ERROR_INPUT, "`about` is a number, not '%s'", check->expected);

    double middle = check->number.number, reach = fabs(middle) * DEFAULT_BAND;

    if (within && (!read_number(&width, arena, within) || width.number < 0))
        return error_new(ERROR_INPUT, "`within` is a share such as 10%%, or a number, not '%s'",
                         within);
    if (within)
        reach = width.unit == UNIT_PERCENT ? fabs(middle) * width.number / 100 : width.number;
    check->least = middle - reach;
    check->most = middle + reach;
    return NULL;
}

static struct error *parse_duration(struct check *check)
{
    int64_t seconds = 0;
    struct error *err = clock_parse_duration(&seconds, check->expected);

    check->least = check->most = (double)seconds;
    return error_context(err, "`%s`", expectation_keys[check->expects]);
}

static struct error *parse_expected(struct check *check, struct arena *arena, const json_t *json)
{
    int64_t status;

    switch (check->expects) {
    case EXPECTS_EXISTS:
        if (!text_to_boolean(&check->exists, check->expected))
            return error_new(ERROR_INPUT, "`exists` is true or false, not '%s'", check->expected);
        return NULL;
    case EXPECTS_NEWER:
    case EXPECTS_VALID:
        return parse_duration(check);
    case EXPECTS_COUNT:
        if (check->source == SOURCE_VAULT && text_starts_with(check->target, VAULT_FIELD_PATHS))
            return error_new(ERROR_INPUT, "`paths` is text; count `notes`");
        return parse_bound(check, arena);
    case EXPECTS_VALUE:
        return parse_bound(check, arena);
    case EXPECTS_ABOUT:
        return parse_band(check, arena, given_text(arena, json, "within"));
    case EXPECTS_STATUS:
        if (!text_to_integer(&status, check->expected) || status < 0)
            return error_new(ERROR_INPUT, "`status` is a number, not '%s'", check->expected);
        check->least = check->most = (double)status;
        return NULL;
    default:
        return NULL;
    }
}

static struct error *parse_pattern(struct check *check, struct arena *arena, const json_t *json)
{
    const char *capture = given_text(arena, json, "capture"),
               *last = given_text(arena, json, "last");
    bool takes_capture = check->expects == EXPECTS_EQUAL || check->expects == EXPECTS_VALUE ||
                         check->expects == EXPECTS_ABOUT;

    if (capture && (!takes_capture || check->source == SOURCE_GLOB))
        return error_new(ERROR_INPUT, "`capture` goes with `equals`, `value` or `about` on a text");
    if (last && check->expects != EXPECTS_NEWER)
        return error_new(ERROR_INPUT, "`last` goes with `newer_than`");
    if (given(json, "within") && check->expects != EXPECTS_ABOUT)
        return error_new(ERROR_INPUT, "`within` goes with `about`");
    check->captures = capture != NULL;
    check->pattern_text = text_or(capture, last);
    if (check->expects == EXPECTS_MATCH || check->expects == EXPECTS_LACK)
        check->pattern_text = check->expected;
    if (!check->pattern_text)
        return NULL;

    struct error *err = regex_compile(&check->pattern, arena, check->pattern_text, REGEX_MULTILINE);

    if (!err && capture && !regex_group_count(check->pattern))
        return error_new(ERROR_INPUT, "`capture` needs a group in parentheses around the value");
    return err;
}

static const char *expected_text(struct arena *arena, const json_t *value)
{
    struct strings items = {0};

    if (!json_is_array(value))
        return json_as_text(arena, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        ARRAY_PUSH(arena, &items, text_or(json_as_text(arena, json_array_get(value, i)), ""));
    return arena_printf(arena, "[%s]", strings_join(arena, &items, ", "));
}

/* A name, a port, a process and a certificate need no expectation: they are to be there. */
static struct error *pick_expectation(struct check *check, struct arena *arena, const json_t *json)
{
    size_t picked, count = COUNT_OF(expectation_keys);
    struct error *err = pick_one(&picked, arena, json, "expectation", expectation_keys, count);

    if (err)
        return err;
    if (picked < count) {
        check->expects = (enum expects)picked;
        check->expected = expected_text(arena, given(json, expectation_keys[picked]));
    } else if (check->source == SOURCE_CERTIFICATE) {
        check->expects = EXPECTS_VALID;
        check->expected = "0d";
    } else if (ONLY(check->source) & (NAMES | ONLY(SOURCE_LISTENING) | ONLY(SOURCE_PROCESS))) {
        check->expects = EXPECTS_EXISTS;
        check->expected = "true";
    } else {
        return lacks_one(arena, "expectation", expectation_keys, count);
    }
    if (!(suitable_sources[check->expects] & ONLY(check->source)))
        return error_new(ERROR_INPUT, "`%s` does not go with `%s`",
                         expectation_keys[check->expects], source_keys[check->source]);
    return NULL;
}

struct error *check_parse(struct check *out, struct arena *arena, const json_t *json)
{
    size_t source;
    struct error *err;

    if (!json_is_object(json))
        return error_new(ERROR_INPUT, "a check is a map, such as {file: Makefile, exists: true}");
    if ((err = check_keys(json)) ||
        (err = pick_one(&source, arena, json, "probe", source_keys, COUNT_OF(source_keys))))
        return err;
    if (source == COUNT_OF(source_keys))
        return lacks_one(arena, "probe", source_keys, COUNT_OF(source_keys));
    *out = (struct check){.source = (enum check_source)source,
                          .root = given_text(arena, json, "root"),
                          .query = given_text(arena, json, "query"),
                          .encoding = given_text(arena, json, "encoding")};
    if (out->source == SOURCE_ALL) {
        out->words = given(json, "all");
        return parse_parts(out, arena, json);
    }
    if (out->encoding && !encoding_is_known(out->encoding))
        return error_new(ERROR_INPUT, "there is no encoding '%s'", out->encoding);
    if ((err = pick_expectation(out, arena, json)) || (err = parse_target(out, arena, json)) ||
        (err = parse_expected(out, arena, json)))
        return err;
    return parse_pattern(out, arena, json);
}

const char *check_bound(struct arena *arena, const struct check *check)
{
    if (check->expects == EXPECTS_EXISTS || check_expects_text(check))
        return NULL;
    return arena_printf(arena, "%s: %s", expectation_keys[check->expects], check->expected);
}

json_t *check_part(struct arena *arena, const struct check *all, size_t index)
{
    json_t *part = json_own(arena, json_copy(json_array_get(all->words, index)));

    if (!given(part, "root"))
        json_set_present(part, "root", all->root);
    return part;
}

json_t *check_with_value(struct arena *arena, const json_t *check, const char *value)
{
    static const char *const keys[] = {"count", "value", "about", "equals"};
    json_t *copy = json_own(arena, json_deep_copy(check));

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (given(check, keys[i]))
            json_set_text(copy, keys[i], value);
    }
    return copy;
}
