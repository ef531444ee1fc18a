#include "world/keys.h"

#include "base/path.h"
#include "world/keys_builder.h"

#include <assert.h>
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

static const struct {
    enum keys_format format;
    const char *patterns[24];
} names[] = {
    {KEYS_JSON,
     {"*.json", "*.jsonc", "*.json5", "*.webmanifest", "*.code-workspace", ".babelrc", ".swcrc",
      ".jshintrc", "composer.lock", "flake.lock", "pipfile.lock", "deno.lock", "bun.lock"}},
    {KEYS_YAML,
     {"*.yaml", "*.yml", "*.cff", ".clang-format", ".clang-tidy", ".prettierrc", ".eslintrc",
      ".yamllint", "pubspec.lock"}},
    {KEYS_TOML, {"*.toml", "pipfile", "cargo.lock", "poetry.lock", "uv.lock"}},
    {KEYS_INI,
     {"*.ini", "*.cfg", "*.cnf", "*.conf", "*.properties", "*.service", "*.timer", "*.socket",
      "*.desktop", ".editorconfig", ".flake8", "*pylintrc", ".coveragerc", ".npmrc", ".gitconfig",
      ".gitmodules", ".tool-versions", "sshd_config"}},
    {KEYS_ENV, {".env", "*.env", ".env[.-]*", "env.example", "env.sample", "os-release"}},
};

enum keys_format keys_format_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (const char *const *pattern = names[i].patterns; *pattern; pattern++) {
            if (fnmatch(*pattern, path_name(path), FNM_CASEFOLD) == 0)
                return names[i].format;
        }
    }
    return KEYS_NONE;
}

size_t keys_add(struct keys_builder *builder, size_t parent, const char *name,
                struct key_entry entry)
{
    struct strings above = {0};

    if (parent != KEY_NO_PARENT) {
        above = builder->keys->items[parent].path;
        builder->keys->items[parent].size++;
    }
    entry.path.count = entry.path.capacity = above.count + 1;
    entry.path.items = arena_array(builder->arena, entry.path.count, sizeof *entry.path.items);
    for (size_t i = 0; i < above.count; i++)
        entry.path.items[i] = above.items[i];
    entry.path.items[above.count] = name;
    entry.value = text_or(entry.value, "");
    entry.size = 0;
    entry.parent = parent;
    entry.document = builder->document;
    ARRAY_PUSH(builder->arena, builder->keys, entry);
    return builder->keys->count - 1;
}

const char *keys_next_item(struct keys_builder *builder, size_t list)
{
    return arena_printf(builder->arena, "%zu", builder->keys->items[list].size);
}

size_t keys_line_at(struct keys_builder *builder, size_t offset)
{
    const char *text = builder->text.data;

    if (offset < builder->counted_to)
        builder->counted_to = builder->lines_before = 0;
    for (; builder->counted_to < offset && builder->counted_to < builder->text.length;
         builder->counted_to++) {
        const char *at = text + builder->counted_to;

        if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            builder->lines_before++;
    }
    return builder->lines_before + 1;
}

struct error *keys_fail(struct keys_builder *builder, size_t line, const char *format,
                        const char *problem)
{
    *builder->keys = (struct keys){.error_line = line};
    return error_new(ERROR_INPUT, "line %zu: not valid %s: %s", line, format, problem);
}

/* Reads `digits` hexadecimal digits at `at`. -1 if they are not there, or are too large. */
static int32_t read_hex(struct span text, size_t at, size_t digits)
{
    char copy[9] = {0};

    if (at + digits > text.length)
        return -1;
    for (size_t i = 0; i < digits; i++) {
        if (!isxdigit((unsigned char)text.data[at + i]))
            return -1;
        copy[i] = text.data[at + i];
    }

    unsigned long value = strtoul(copy, NULL, 16);

    return value > 0x10ffff ? -1 : (int32_t)value;
}

/* Adds the character of the \u or \U escape whose letter is at `at`, and returns its end. */
static size_t add_unicode_escape(struct buffer *out, struct span text, size_t at)
{
    size_t digits = text.data[at] == 'u' ? 4 : 8;
    size_t end = at + 1 + digits;
    int32_t code_point = read_hex(text, at + 1, digits);

    if (code_point < 0) {
        buffer_add_char(out, '\\');
        return at;
    }
    if (code_point >= 0xd800 && code_point < 0xdc00 &&
        span_starts_with(span_slice(text, end, text.length), "\\u")) {
        int32_t low = read_hex(text, end + 2, 4);

        if (low >= 0xdc00 && low < 0xe000) {
            code_point = 0x10000 + ((code_point - 0xd800) << 10) + (low - 0xdc00);
            end += 6;
        }
    }
    if (code_point == 0 || (code_point >= 0xd800 && code_point < 0xe000))
        code_point = 0xfffd;
    buffer_add_code_point(out, code_point);
    return end;
}

char *keys_unescape(struct arena *arena, struct span text)
{
    static const char letters[] = "btnfr\"'\\/$", meanings[] = "\b\t\n\f\r\"'\\/$";

    if (!text.length || !memchr(text.data, '\\', text.length))
        return arena_strndup(arena, text.data, text.length);

    struct buffer out = buffer_new(arena);

    for (size_t at = 0; at < text.length;) {
        if (text.data[at] != '\\' || at + 1 == text.length) {
            buffer_add_char(&out, text.data[at++]);
            continue;
        }

        char letter = text.data[++at];
        const char *known = memchr(letters, letter, sizeof letters - 1);

        if (known) {
            buffer_add_char(&out, meanings[known - letters]);
            at++;
        } else if (letter == 'u' || letter == 'U') {
            at = add_unicode_escape(&out, text, at);
        } else if (is_space(letter)) {
            while (at < text.length && is_space(text.data[at]))
                at++;
        } else {
            buffer_add_char(&out, '\\');
        }
    }
    return out.data;
}

struct error *keys_parse(struct keys *out, struct arena *arena, enum keys_format format,
                         struct span text)
{
    static struct error *(*const parsers[])(struct keys_builder *) = {
        [KEYS_JSON] = keys_parse_json, [KEYS_YAML] = keys_parse_yaml, [KEYS_TOML] = keys_parse_toml,
        [KEYS_INI] = keys_parse_ini,   [KEYS_ENV] = keys_parse_env,
    };

    assert(format != KEYS_NONE);
    *out = (struct keys){.ignores_case = format == KEYS_INI};
    if (!text.length)
        return NULL;
    if (span_starts_with(text, "\xef\xbb\xbf"))
        text = span_slice(text, 3, text.length);

    struct keys_builder builder = {
        .arena = arena, .keys = out, .text = {span_copy(arena, text), text.length}};

    return parsers[format](&builder);
}

char *key_name(struct arena *arena, const struct key_entry *entry)
{
    return strings_join(arena, &entry->path, ".");
}

/* The key with dots for its brackets or slashes, and without quotes. */
static const char *dotted(struct arena *arena, const char *key)
{
    struct buffer out = buffer_new(arena);
    bool is_pointer = *key == '/';

    if (text_starts_with(key, "$."))
        key++;
    for (const char *at = key; *at; at++) {
        bool separates = *at == '.' || *at == '[' || (is_pointer && *at == '/');

        if (separates && out.length && out.data[out.length - 1] != '.')
            buffer_add_char(&out, '.');
        else if (!separates && !strchr("]\"'", *at))
            buffer_add_char(&out, *at);
    }
    return out.data;
}

typedef int name_comparison(const char *a, const char *b, size_t length);

static bool has_path(const struct key_entry *entry, const char *key, name_comparison *compare)
{
    for (size_t i = 0; i < entry->path.count; i++) {
        size_t length = strlen(entry->path.items[i]);

        if (i && *key++ != '.')
            return false;
        if (compare(key, entry->path.items[i], length) != 0)
            return false;
        key += length;
    }
    return !*key;
}

static struct key_matches find_by(struct arena *arena, const struct keys *keys, const char *key,
                                  name_comparison *compare)
{
    struct key_matches found = {0};
    const char *plain = dotted(arena, key);

    ARRAY_EACH (entry, keys) {
        if (!has_path(entry, key, compare) && !has_path(entry, plain, compare))
            continue;
        if (found.count && found.items[found.count - 1]->document == entry->document)
            found.count--;
        ARRAY_PUSH(arena, &found, entry);
    }
    return found;
}

struct key_matches keys_find(struct arena *arena, const struct keys *keys, const char *key)
{
    struct key_matches found = find_by(arena, keys, key, strncmp);

    if (!found.count && keys->ignores_case)
        return find_by(arena, keys, key, strncasecmp);
    return found;
}
