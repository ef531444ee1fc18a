#include "note/link.h"

#include "note/inline.h"

#include <stdlib.h>

char *percent_decode(struct arena *arena, struct span text)
{
    struct buffer plain = buffer_new(arena);

    for (size_t at = 0; at < text.length; at++) {
        char digits[3] = {0};

        if (text.data[at] == '%' && at + 2 < text.length)
            memcpy(digits, text.data + at + 1, 2);

        bool is_escape = strspn(digits, "0123456789abcdefABCDEF") == 2;

        buffer_add_char(&plain, (char)(is_escape ? strtol(digits, NULL, 16) : text.data[at]));
        at += is_escape ? 2 : 0;
    }
    return plain.data;
}

struct link_finder {
    struct note_links links;
    struct arena *arena;
    const struct note *note;
    bool in_comment;
};

static struct span up_to(struct span text, const char *stops)
{
    size_t length = 0;

    while (length < text.length && !strchr(stops, text.data[length]))
        length++;
    return span_slice(text, 0, length);
}

/* In a table, the bar before a wikilink's label has a backslash before it. */
static struct span bare_target(struct span written, bool is_wikilink)
{
    written = span_trim(written);
    if (is_wikilink)
        return span_trim(up_to(written, "|\\"));
    if (span_starts_with(written, "<"))
        return up_to(span_slice(written, 1, written.length), ">");
    return up_to(written, " \t");
}

static void add_link(struct link_finder *finder, struct span whole, struct span written)
{
    const char *text = finder->note->text.data;
    bool is_wikilink = written.data == whole.data + 2 && span_starts_with(whole, "[[");
    struct span target = bare_target(written, is_wikilink), name = up_to(target, "#");
    bool has_scheme = !is_wikilink && memchr(name.data, ':', up_to(name, "/").length);

    if (name.length && !has_scheme)
        ARRAY_PUSH(finder->arena, &finder->links,
                   (struct note_link){
                       (size_t)(whole.data - text), (size_t)(whole.data - text) + whole.length,
                       (size_t)(target.data - text), (size_t)(target.data - text) + target.length,
                       is_wikilink ? span_copy(finder->arena, span_trim(name))
                                   : percent_decode(finder->arena, name),
                       is_wikilink});
}

/* `[label]: target`, which a footnote only resembles. No data for any other line. */
static struct span defined_target(struct span line)
{
    size_t close = up_to(line, "]").length;
    struct span rest = span_slice(line, close, line.length);

    return span_starts_with(line, "[") && !span_starts_with(line, "[^") &&
                   span_starts_with(rest, "]:")
               ? span_slice(rest, 2, rest.length)
               : (struct span){0};
}

static void scan_line(struct link_finder *finder, struct span line)
{
    if (!finder->in_comment && defined_target(line).length) {
        add_link(finder, line, defined_target(line));
        return;
    }
    for (size_t length; line.length; line = span_slice(line, length, line.length)) {
        struct span target = {0};

        length = 1;
        if (finder->in_comment || span_starts_with(line, "<!--"))
            finder->in_comment = !span_starts_with(line, "-->");
        else
            length = inline_piece_length(&target, line);
        if (target.length)
            add_link(finder, span_slice(line, 0, length), target);
    }
}

/* The number of the first line after a block of code. */
static size_t after_code(const struct context *code)
{
    size_t line = code->line;

    for (const char *at = code->text; (at = strchr(at, '\n')); at++)
        line++;
    return line;
}

struct note_links note_find_links(struct arena *arena, const struct note *note)
{
    struct link_finder finder = {.arena = arena, .note = note};
    struct span line, rest = note->text;
    size_t next = 0, code_end = 0;

    for (size_t number = 1; span_next_line(&line, &rest); number++) {
        for (; next < note->contexts.count && note->contexts.items[next].line <= number; next++)
            if (note->contexts.items[next].form == CONTEXT_CODE)
                code_end = after_code(&note->contexts.items[next]);
        if (number >= code_end && line.data >= note->text.data + note->body_start)
            scan_line(&finder, span_trim(line));
    }
    return finder.links;
}
