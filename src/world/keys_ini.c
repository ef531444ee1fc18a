/* The formats with one setting on a line: INI and its relatives, and .env. */
#include "base/map.h"
#include "world/keys_builder.h"

/* Where the quote that opens `text` is closed, or 0 if it is not. */
static size_t closing_quote(struct span text)
{
    for (size_t at = 1; at < text.length; at++) {
        if (text.data[at] == text.data[0])
            return at;
        if (text.data[at] == '\\' && text.data[0] == '"')
            at++;
    }
    return 0;
}

static bool opens_quote(struct span text)
{
    return text.length && (text.data[0] == '"' || text.data[0] == '\'');
}

/* Cuts off a comment, which starts with one of `marks` after a blank and outside quotes. */
static struct span without_comment(struct span text, const char *marks)
{
    for (size_t at = 1; at < text.length; at++) {
        struct span rest = span_slice(text, at, text.length);

        if (opens_quote(rest) && !is_alphanumeric(text.data[at - 1]))
            at += closing_quote(rest);
        else if (text.data[at] && strchr(marks, text.data[at]) && is_blank(text.data[at - 1]))
            return span_trim(span_slice(text, 0, at));
    }
    return span_trim(text);
}

static struct span without_quotes(struct span text)
{
    if (opens_quote(text) && text.length > 1 && closing_quote(text) == text.length - 1)
        return span_slice(text, 1, text.length - 1);
    return text;
}

/* `[remote "origin"]` is the section `remote.origin`. A section may be opened more than once. */
static size_t open_section(struct keys_builder *builder, struct map *sections, struct span header,
                           size_t line)
{
    struct span inner = span_trim(span_slice(header, 1, header.length - 1));
    char *name = span_copy(builder->arena, inner);
    const char *quote = strstr(name, " \"");

    if (quote && text_ends_with(quote + 2, "\""))
        name = arena_printf(builder->arena, "%.*s.%.*s", (int)(quote - name), name,
                            (int)strlen(quote + 2) - 1, quote + 2);

    size_t *position = map_get(sections, name);

    if (!position) {
        position = map_ensure(sections, builder->arena, name, sizeof *position);
        *position = keys_add(builder, KEY_NO_PARENT, name,
                             (struct key_entry){.kind = KEY_MAPPING, .line = line});
    }
    return *position;
}

/* `key = value`, `key: value`, `key value` or a lone `key`. False if there is no key. */
static bool split_setting(struct span *key, struct span *value, struct span line)
{
    size_t word_end = 0;

    while (word_end < line.length && !strchr("=: \t", line.data[word_end]))
        word_end++;

    size_t end = word_end;

    /* A key may have blanks in it, as in smb.conf, if only words come before the `=`. */
    while (end < line.length && (is_blank(line.data[end]) || is_alphanumeric(line.data[end])))
        end++;
    if (end == line.length || line.data[end] != '=')
        end = word_end + span_indent(span_slice(line, word_end, line.length));
    *key = span_trim(span_slice(line, 0, end));
    if (end < line.length && (line.data[end] == '=' || line.data[end] == ':'))
        end++;
    *value = span_trim(span_slice(line, end, line.length));
    return key->length > 0;
}

struct error *keys_parse_ini(struct keys_builder *builder)
{
    struct span rest = builder->text, whole, key, value;
    struct map sections = {0};
    struct buffer open_value = {0}; /* of the last key, which deeper lines continue */
    size_t section = KEY_NO_PARENT, key_indent = 0;

    for (size_t number = 1; span_next_line(&whole, &rest); number++) {
        struct span line = without_comment(span_trim(whole), "#;");

        if (!line.length || strchr("#;", line.data[0]))
            continue;

        char last = line.data[line.length - 1];
        bool is_escaped = open_value.length && open_value.data[open_value.length - 1] == '\\';

        if (open_value.data && (is_escaped || span_indent(whole) > key_indent)) {
            if (is_escaped)
                buffer_truncate(&open_value, open_value.length - 1);
            else if (open_value.length)
                buffer_add_char(&open_value, '\n');
            buffer_add_span(&open_value, line);
            builder->keys->items[builder->keys->count - 1].value = open_value.data;
        } else if (line.data[0] == '[') {
            if (last != ']')
                return keys_fail(builder, number, "INI", "a section's header is not closed");
            section = open_section(builder, &sections, line, number);
            open_value = (struct buffer){0};
        } else if (last == '{' || strchr("<}", line.data[0])) {
            return keys_fail(builder, number, "INI", "it has nested blocks");
        } else if (!split_setting(&key, &value, line)) {
            return keys_fail(builder, number, "INI", "a key is expected");
        } else if (span_contains(key, "\u00a0")) {
            /* Some programs take it for a space, and others for a part of the key. */
            return keys_fail(builder, number, "INI", "a key has a no-break space");
        } else {
            open_value = buffer_new(builder->arena);
            buffer_add_span(&open_value, without_quotes(value));
            key_indent = span_indent(whole);
            keys_add(builder, section, span_copy(builder->arena, key),
                     (struct key_entry){.value = open_value.data, .line = number});
        }
    }
    return NULL;
}

/* Reads the value at `*at`, which in quotes may take several lines. NULL if they never close. */
static const char *take_variable_value(struct keys_builder *builder, const char **at)
{
    const char *start = *at + strspn(*at, " \t");
    struct span rest = {start, builder->text.length - (size_t)(start - builder->text.data)};

    if (!opens_quote(rest)) {
        struct span line = {*at - 1, strcspn(*at, "\r\n") + 1}; /* with the `=` */

        line = without_comment(line, "#");
        return span_copy(builder->arena, span_trim(span_slice(line, 1, line.length)));
    }

    size_t end = closing_quote(rest);

    if (!end)
        return NULL;
    *at = start + end + 1;
    if (*start == '"')
        return keys_unescape(builder->arena, span_slice(rest, 1, end));
    return span_copy(builder->arena, span_slice(rest, 1, end));
}

struct error *keys_parse_env(struct keys_builder *builder)
{
    for (const char *at = builder->text.data; *at; at += strcspn(at, "\r\n")) {
        at += strspn(at, " \t\r\n");
        if (!*at || *at == '#')
            continue;

        struct key_entry entry = {.line = keys_line_at(builder, (size_t)(at - builder->text.data))};

        if (text_starts_with(at, "export "))
            at += strlen("export") + strspn(at + strlen("export"), " \t");

        const char *name = arena_strndup(builder->arena, at, strcspn(at, "= \t\r\n"));

        at += strlen(name);
        at += strspn(at, " \t");
        if (!*name || !strchr("=#\r\n", *at))
            return keys_fail(builder, entry.line, ".env", "NAME=value is expected");
        if (*at == '=') {
            at++;
            entry.value = take_variable_value(builder, &at);
            if (!entry.value)
                return keys_fail(builder, entry.line, ".env", "a string is not closed");
        }
        keys_add(builder, KEY_NO_PARENT, name, entry);
    }
    return NULL;
}
