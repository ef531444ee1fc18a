#include "anchor/manifest.h"

#include "base/path.h"
#include "base/regex.h"
#include "world/keys.h"
#include "world/live.h"

#include <assert.h>
#include <string.h>

extern const char data_anchor_manifests_txt[];

static const char *const kind_names[DECLARED_KINDS] = {
    "dependency", "runtime", "toolchain", "version", "program", "task", "any-task"};

struct manifest_rule {
    enum declared_kind kind;
    const char *given; /* what follows the kind's colon, or NULL */
    const char *pattern;
    struct regex *compiled;
};

struct manifest_format {
    struct strings names;
    struct {
        ARRAY_OF(struct manifest_rule);
    } rules;
};

struct manifest_formats {
    struct arena *arena;
    ARRAY_OF(struct manifest_format);
};

static struct manifest_rule read_rule(struct arena *arena, const char *line)
{
    size_t head = strcspn(line, " "), kind_length = strcspn(line, ": ");
    size_t kind =
        text_position(arena_strndup(arena, line, kind_length), kind_names, DECLARED_KINDS);
    struct manifest_rule rule = {.kind = (enum declared_kind)kind,
                                 .pattern = line + head + strspn(line + head, " ")};

    assert(kind < DECLARED_KINDS);
    if (kind_length < head)
        rule.given = arena_strndup(arena, line + kind_length + 1, head - kind_length - 1);
    return rule;
}

struct manifest_formats *manifest_formats_new(struct arena *arena)
{
    struct manifest_formats *formats = arena_alloc(arena, sizeof *formats);
    struct span rest = span_of(data_anchor_manifests_txt), line;

    formats->arena = arena;
    while (span_next_line(&line, &rest)) {
        const char *text = span_copy(arena, span_trim(line));

        if (!*text || *text == '#')
            continue;
        if (line.data[0] != ' ') {
            ARRAY_PUSH(arena, formats,
                       (struct manifest_format){.names = text_split(arena, text, ' ')});
            continue;
        }

        struct manifest_format *format = &formats->items[formats->count - 1];

        ARRAY_PUSH(arena, &format->rules, read_rule(arena, text));
    }
    return formats;
}

/* `pattern` has at most one star. */
static bool name_matches(const char *pattern, const char *name)
{
    if (*pattern != '*' && *pattern != *name)
        return false;

    const char *star = strchr(pattern, '*');

    if (!star)
        return strcmp(pattern, name) == 0;
    return strncmp(pattern, name, (size_t)(star - pattern)) == 0 && text_ends_with(name, star + 1);
}

static struct manifest_format *format_of(const struct manifest_formats *formats, const char *path)
{
    const char *name = path_name(path);

    ARRAY_EACH (format, formats)
        ARRAY_EACH (pattern, &format->names)
            if (name_matches(*pattern, name))
                return format;
    return NULL;
}

bool manifest_is_known(const struct manifest_formats *formats, const char *path)
{
    return format_of(formats, path);
}

static void declare(struct manifest *manifest, struct arena *arena,
                    const struct manifest_rule *rule, const struct regex_match *match, size_t line)
{
    const char *first = match->groups[1].data ? span_copy(arena, match->groups[1]) : NULL;
    const char *second = match->groups[2].length ? span_copy(arena, match->groups[2]) : NULL;
    struct declared declared = {rule->kind, text_or(first, ""), second, line};

    if (rule->kind == DECLARED_TASK || rule->kind == DECLARED_ANY_TASK) {
        /* One rule of a makefile may name several targets. */
        struct strings names = text_split(arena, text_or(first, "*"), ' ');

        ARRAY_EACH (name, &names)
            ARRAY_PUSH(arena, manifest, (struct declared){rule->kind, *name, rule->given, line});
        return;
    }
    if (rule->given || rule->kind == DECLARED_VERSION)
        declared = (struct declared){rule->kind, text_or(rule->given, ""), first, line};
    ARRAY_PUSH(arena, manifest, declared);
}

/* `lines` has the file's line for each line of `text`, or is NULL if `text` is the file. */
static void apply_rule(struct manifest *manifest, struct arena *arena, struct manifest_rule *rule,
                       struct span text, const size_t *lines)
{
    struct regex_match match;
    size_t line = 0, counted = 0;

    if (!rule->compiled)
        rule->compiled = regex_builtin(arena, rule->pattern, REGEX_MULTILINE);
    for (size_t from = 0; regex_find(&match, rule->compiled, text, from) == REGEX_MATCH;) {
        for (; counted < match.start; counted++)
            line += text.data[counted] == '\n';
        declare(manifest, arena, rule, &match, lines ? lines[line] : line + 1);
        from = match.end > match.start ? match.end : match.start + 1;
        if (from >= text.length)
            break;
    }
}

/* Writes a line `a>b>c = value` for each key, and returns the line of the file that each is on. */
static const size_t *flatten(struct buffer *out, const struct keys *keys)
{
    size_t *lines = arena_array(out->arena, keys->count + 1, sizeof *lines);

    for (size_t i = 0; i < keys->count; i++) {
        size_t start = out->length;

        buffer_printf(out, "%s = %.200s", strings_join(out->arena, &keys->items[i].path, ">"),
                      keys->items[i].value);
        for (; start < out->length; start++)
            if (out->data[start] == '\n' || out->data[start] == '\r')
                out->data[start] = ' ';
        buffer_add_char(out, '\n');
        lines[i] = keys->items[i].line;
    }
    return lines;
}

/* Returns the version that the file gives to the property in `${name}` or `$name`, or NULL. */
static const char *property_in(struct arena *arena, struct span text, const char *reference)
{
    const char *name = reference + strspn(reference, "${");

    name = arena_strndup(arena, name, strcspn(name, "}"));
    for (const char *at = text.data; *name && (at = strstr(at, name)); at++) {
        const char *gap = at + strlen(name), *value = gap + strspn(gap, "> =\"'");

        if (value > gap && is_digit(*value) && (at == text.data || strchr("< \t\n", at[-1])))
            return arena_strndup(arena, value, strcspn(value, "<\"' \r\n"));
    }
    return NULL;
}

struct manifest manifest_read(struct manifest_formats *formats, const char *path, struct span text)
{
    struct manifest_format *format = format_of(formats, path);
    enum keys_format keyed = keys_format_of(path);
    struct manifest manifest = {0};
    const size_t *lines = NULL;

    if (!format)
        return manifest;

    struct arena *scratch = arena_new();

    /* A chart's template becomes YAML only when it is filled in. */
    if (keyed == KEYS_YAML && strstr(path, "templates/"))
        text = span_of("");
    if (keyed != KEYS_NONE) {
        struct buffer flat = buffer_new(scratch);
        struct keys keys = {0};

        manifest.problem = error_take(formats->arena, keys_parse(&keys, scratch, keyed, text));
        lines = flatten(&flat, &keys);
        text = buffer_span(&flat);
    } else {
        text = live_text(scratch, path, text);
    }
    ARRAY_EACH (rule, &format->rules)
        if (!manifest.problem)
            apply_rule(&manifest, formats->arena, rule, text, lines);
    ARRAY_EACH (declared, &manifest)
        if (keyed == KEYS_NONE && declared->value && *declared->value == '$')
            declared->value = property_in(formats->arena, text, declared->value);
    arena_free(scratch);
    return manifest;
}
