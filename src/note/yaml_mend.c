#include "note/yaml_mend.h"

#include "base/text.h"

#define NO_BREAK_SPACE "\u00a0"

enum { CURLY_LENGTH = sizeof "“" - 1 };

static const struct yaml_mend_quotes {
    const char *open, *close;
    char straight;
} all_quotes[] = {{"“", "”", '"'}, {"‘", "’", '\''}, {"„", "“", '"'}, {"”", "”", '"'}};

static struct span from(struct span text, size_t at)
{
    return span_slice(text, at, text.length);
}

static const struct yaml_mend_quotes *opening(struct span text)
{
    for (size_t i = 0; i < COUNT_OF(all_quotes); i++)
        if (span_starts_with(text, all_quotes[i].open))
            return &all_quotes[i];
    return NULL;
}

struct span yaml_unquote(struct span value)
{
    const struct yaml_mend_quotes *quotes = opening(value);

    if (!quotes || value.length < 2 * CURLY_LENGTH ||
        !span_starts_with(from(value, value.length - CURLY_LENGTH), quotes->close))
        return value;

    struct span inner = span_slice(value, CURLY_LENGTH, value.length - CURLY_LENGTH);

    /* “One” or “two” is not one quotation. */
    return memmem(inner.data, inner.length, quotes->open, CURLY_LENGTH) ? value : inner;
}

/* The length of the quoted value that `rest` starts with, with its quotes, or 0. */
static size_t quoted_length(struct span rest, const struct yaml_mend_quotes *quotes)
{
    for (size_t at = CURLY_LENGTH; at < rest.length; at++) {
        if (span_starts_with(from(rest, at), quotes->close)) {
            struct span after = span_trim(from(rest, at + CURLY_LENGTH));

            if (!after.length || strchr(",:]}#", *after.data))
                return at + CURLY_LENGTH;
        }
        if (span_starts_with(from(rest, at), quotes->open))
            break;
    }
    return 0;
}

struct mender {
    struct mended mended;
    const char *original;
    bool expands_tabs;
};

/* Writes one character in the place of the one at `at`. */
static void put(struct mender *mender, char byte, const char *at)
{
    buffer_add_char(&mender->mended.text, byte);
    if ((byte & 0xc0) != 0x80)
        ARRAY_PUSH(mender->mended.text.arena, &mender->mended, (size_t)(at - mender->original));
}

static void keep(struct mender *mender, struct span text)
{
    for (size_t at = 0; at < text.length; at++)
        put(mender, text.data[at], text.data + at);
}

static void mend_line(struct mender *mender, struct span line)
{
    size_t start = mender->mended.count;
    bool in_indent = mender->expands_tabs, before_value = true;

    while (line.length) {
        const struct yaml_mend_quotes *quotes = before_value ? opening(line) : NULL;
        size_t length = quotes ? quoted_length(line, quotes) : 0;
        char byte = *line.data;

        if (length) {
            put(mender, quotes->straight, line.data);
            keep(mender, span_slice(line, CURLY_LENGTH, length - CURLY_LENGTH));
            put(mender, quotes->straight, line.data + length - CURLY_LENGTH);
        } else if (before_value && span_starts_with(line, NO_BREAK_SPACE)) {
            length = strlen(NO_BREAK_SPACE);
            put(mender, byte = ' ', line.data);
        } else if (byte == '\t' && in_indent) {
            /* As wide as `- `, so that an item's keys line up. */
            do
                put(mender, ' ', line.data);
            while ((mender->mended.count - start) % 2);
        } else {
            put(mender, byte, line.data);
        }
        in_indent &= is_blank(byte) || byte == '-';
        before_value = strchr(":-[{,", byte) || (before_value && is_blank(byte));
        line = from(line, length ? length : 1);
    }
}

static bool goes_on_indented(struct span below)
{
    for (struct span line; span_next_line(&line, &below);)
        if (span_trim(line).length)
            return is_blank(*line.data);
    return false;
}

/* The value of a key that always holds text, if YAML would refuse it for want of quotes. It is
 * empty otherwise, and also above an indented line, with which it may be meant as a mapping. */
static struct span unquoted_text(struct span line, struct span below)
{
    static const char *const keys[] = {"description: ", "name: ", "summary: ", "title: "};
    struct span value = {0};

    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (span_starts_with(line, keys[i]))
            value = span_trim(from(line, strlen(keys[i])));
    if (!value.length || strchr("\"'[{|>&!#", *value.data) || opening(value) ||
        goes_on_indented(below))
        return (struct span){0};
    if (span_contains(value, ": ") || value.data[value.length - 1] == ':' ||
        strchr("`@", *value.data) || span_starts_with(value, "**"))
        return value;
    return (struct span){0};
}

static void quote_value(struct mender *mender, struct span line, struct span value)
{
    size_t start = (size_t)(value.data - line.data);

    keep(mender, span_slice(line, 0, start));
    put(mender, '\'', value.data);
    for (const char *at = value.data; at < value.data + value.length; at++) {
        if (*at == '\'')
            put(mender, '\'', at);
        put(mender, *at, at);
    }
    put(mender, '\'', value.data + value.length);
    keep(mender, from(line, start + value.length));
}

/* Where some lines start with spaces and others with tabs, nobody can tell which is deeper. */
static bool has_mixed_indents(struct span text)
{
    bool tabs = false, spaces = false;

    for (struct span line; span_next_line(&line, &text);) {
        struct span content = span_trim(line);

        if (content.length && *content.data != '#') {
            tabs |= *line.data == '\t';
            spaces |= *line.data == ' ';
        }
    }
    return tabs && spaces;
}

struct mended yaml_mend(struct arena *arena, struct span text)
{
    struct mender mender = {{.text = buffer_new(arena)}, text.data, !has_mixed_indents(text)};

    for (struct span line, rest = text; span_next_line(&line, &rest);) {
        const char *end = line.data + line.length;
        struct span value = unquoted_text(line, rest);

        if (value.length)
            quote_value(&mender, line, value);
        else
            mend_line(&mender, line);
        keep(&mender, (struct span){end, (size_t)(rest.data - end)});
    }
    ARRAY_PUSH(arena, &mender.mended, text.length);
    return mender.mended;
}
