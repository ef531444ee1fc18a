#include "note/markdown.h"

#include "base/text.h"

#include <stdlib.h>

/* cmark takes up to 400 bytes for a line or a mark. A step is about a nanosecond of its time. */
enum { MOST_MARKS = 500000, MOST_STEPS = 1000000000, STEPS_FOR_A_NODE = 8 };

/* An upper bound on what cmark would make of the text, found without parsing it. */
struct burden {
    uint64_t marks, steps;
    uint64_t depth;             /* of the deepest list or quote so far; each line may walk it */
    uint64_t brackets, openers; /* since the last blank line: open `[`, and `<?` or `<!` */
};

/* The length of the marker of a quote or an item that stands at `at`, or 0. */
static size_t marker_length(struct span line, size_t at)
{
    size_t end = at;

    while (end < line.length && is_digit(line.data[end]))
        end++;
    if (end == line.length || !strchr(end > at ? ".)" : ">-+*", line.data[end]))
        return 0;
    return line.data[end] == '>' || end + 1 == line.length || is_blank(line.data[end + 1])
               ? end + 1 - at
               : 0;
}

static void weigh_markers(struct burden *burden, struct span line)
{
    for (size_t at = 0, length; at < line.length; at += length) {
        if (!(length = is_blank(line.data[at]) ? 1 : marker_length(line, at)))
            break;
        if (!is_blank(line.data[at])) {
            burden->marks++;
            burden->depth = at > burden->depth ? at : burden->depth;
        }
    }
}

static void weigh_mark(struct burden *burden, struct span rest)
{
    char mark = rest.data[0], next = (char)(rest.length > 1 ? rest.data[1] : 0);

    /* A run of these is one mark. */
    burden->marks += next != mark || !strchr("*_`", mark);
    if (mark == '[')
        burden->brackets++;
    else if (mark == ']' && burden->brackets)
        burden->steps += --burden->brackets * STEPS_FOR_A_NODE;
    /* cmark looks for the end of each through all that follows. */
    else if (mark == '<' && (next == '?' || next == '!') && !span_starts_with(rest, "<!--"))
        burden->openers++;
}

static void weigh_line(struct burden *burden, struct span line)
{
    static const bool is_mark[256] = {
        ['['] = true, [']'] = true,  ['*'] = true, ['_'] = true, ['`'] = true,
        ['<'] = true, ['\\'] = true, ['&'] = true, ['!'] = true};

    if (!span_trim(line).length)
        burden->brackets = burden->openers = 0;
    weigh_markers(burden, line);
    for (size_t at = 0; at < line.length; at++)
        if (is_mark[(unsigned char)line.data[at]])
            weigh_mark(burden, span_slice(line, at, line.length));
    burden->marks++;
    burden->steps += burden->depth * STEPS_FOR_A_NODE + burden->openers * line.length;
}

const char *markdown_excess(struct span text)
{
    enum { ALWAYS_LIGHT = 8192 };
    struct burden burden = {0};

    if (text.length < ALWAYS_LIGHT)
        return NULL;
    for (struct span line; burden.marks <= MOST_MARKS && span_next_line(&line, &text);)
        weigh_line(&burden, line);
    if (burden.marks > MOST_MARKS)
        return "more than the limit of 500,000 lines and marks of markdown";
    return burden.steps > MOST_STEPS ? "lists, quotes or open brackets nested past the limit"
                                     : NULL;
}

static void *allocate(size_t count, size_t size)
{
    return memory_or_abort(calloc(count, size));
}

static void *reallocate(void *old, size_t size)
{
    return memory_or_abort(realloc(old, size));
}

cmark_node *markdown_parse(struct span text)
{
    static cmark_mem memory = {allocate, reallocate, free};
    cmark_parser *parser = cmark_parser_new_with_mem(CMARK_OPT_DEFAULT, &memory);

    cmark_parser_feed(parser, text.data, text.length);

    cmark_node *document = cmark_parser_finish(parser);

    cmark_parser_free(parser);
    return document;
}
