#include "note/paragraph.h"

#include "note/inline.h"
#include "note/markdown.h"

#include <string.h>

struct paragraph_run paragraph_join(const struct paragraph_reader *reader, const struct line *lines,
                                    size_t count)
{
    if (count == 1)
        return (struct paragraph_run){lines, 1, line_text(reader, lines)};

    size_t length = count - 1;

    for (size_t i = 0; i < count; i++)
        length += lines[i].end - lines[i].start;

    struct buffer text = {reader->arena, arena_alloc(reader->arena, length + 1), 0, length + 1};

    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&text, i ? "\n" : "");
        buffer_add_span(&text, line_text(reader, &lines[i]));
    }
    return (struct paragraph_run){lines, count, buffer_span(&text)};
}

void paragraph_add_context(const struct paragraph_reader *reader, enum context_form form,
                           const struct line *line, struct span text)
{
    const char *folded = text_fold(reader->arena, text);

    if (*folded)
        ARRAY_PUSH(reader->arena, &reader->note->contexts,
                   (struct context){form, folded, reader->around.headings, line->number});
}

static void add_table(struct paragraph_reader *reader, const struct line *header,
                      const struct line *end)
{
    struct paragraph *paragraph = reader->paragraph;
    struct span names = row_inner(line_text(reader, header));
    const char *columns = text_fold(reader->arena, names);

    if (paragraph->lead_in)
        reader->around =
            surroundings_with_lead_in(reader->arena, paragraph->around, paragraph->lead_in);
    paragraph->lead_in = NULL;
    reader->around.context = context_join(reader->arena, reader->around.context, columns);
    paragraph_add_context(reader, CONTEXT_OTHER, header, names);
    for (const struct line *row = header + 2; row < end && !note_is_overfull(reader->note); row++) {
        struct span inner = row_inner(line_text(reader, row));
        size_t start = (size_t)(inner.data - reader->note->text.data);

        prose_read_row(reader, &(struct line){start, start + inner.length, row->number}, columns);
    }
}

static bool opens_table(const struct paragraph_reader *reader, const struct line *line,
                        const struct line *end)
{
    return line + 1 < end && row_is_delimiter(line_text(reader, line + 1)) &&
           row_cell_count(row_inner(line_text(reader, line))) ==
               row_cell_count(row_inner(line_text(reader, line + 1)));
}

static bool renders_nothing(struct span text)
{
    cmark_node *document = markdown_parse(text);
    bool empty = !cmark_node_first_child(document);

    cmark_node_free(document);
    return empty;
}

/* cmark counts link definitions as part of the paragraph that follows them. */
static const struct line *after_definitions(const struct paragraph_reader *reader,
                                            const struct line *line, const struct line *end)
{
    enum { LONGEST_DEFINITION = 5 };

    while (line < end && span_starts_with(line_text(reader, line), "[")) {
        size_t count = end - line < LONGEST_DEFINITION ? (size_t)(end - line) : LONGEST_DEFINITION;
        struct span ahead = paragraph_join(reader, line, count).text;

        if (!memmem(ahead.data, ahead.length, "]:", 2))
            break;
        while (count && !renders_nothing(paragraph_join(reader, line, count).text))
            count--;
        if (!count)
            break;
        line += count;
    }
    return line;
}

static bool is_banner(const struct paragraph_reader *reader, struct span text)
{
    return reader->paragraph->opens_quote && !reader->note->prose_blocks.count &&
           (span_starts_with(text, BANNER_SUPERSEDED) || span_starts_with(text, BANNER_RETRACTED));
}

static bool opens_callout(const struct paragraph_reader *reader, const struct line *line)
{
    struct span text = line_text(reader, line);

    return reader->paragraph->opens_quote && line == reader->paragraph->items &&
           span_starts_with(text, "[!") && !span_starts_with(text, "[![");
}

static void follow_nesting(struct paragraph_reader *reader)
{
    struct paragraph *paragraph = reader->paragraph;

    paragraph->lead_in = NULL;
    reader->around = paragraph->around = nesting_innermost(paragraph->nesting)->around;
}

/* What follows the kind in `warning Title` or `warning[Title]`. */
static const char *fence_title(struct arena *arena, const char *kind)
{
    const char *title = kind + strcspn(kind, " [");

    title += strspn(title, " [");
    return arena_strndup(arena, title, strcspn(title, "]{"));
}

/* In `[!warning] Never do these` and `:::warning Never do these`, the words are the title of all
 * that the callout holds. */
static void follow_callout(struct paragraph_reader *reader, const struct line *line)
{
    struct nesting *nesting = reader->paragraph->nesting;
    const char *text = text_fold(reader->arena, line_text(reader, line));
    const char *kind = text + strspn(text, ": "), *close = strchr(text, ']');

    if (opens_callout(reader, line) && close)
        nesting_open_section(nesting, ">", close + 1 + strspn(close + 1, "+- "));
    else if (!text_starts_with(text, ":::"))
        return;
    else if (*kind)
        nesting_open_section(nesting, ":::", fence_title(reader->arena, kind));
    else
        nesting_close_section(nesting, ":::");
    follow_nesting(reader);
}

/* Callout titles, `:::` fences and `$$` formulas are structure to other renderers. */
static bool is_structure(bool *in_formula, const struct paragraph_reader *reader,
                         const struct line *line)
{
    struct span text = line_text(reader, line);
    bool was_in_formula = *in_formula;
    bool opens = !was_in_formula && span_starts_with(text, "$$");
    size_t skipped = opens ? 2 : 0;

    if (opens || was_in_formula)
        *in_formula = !memmem(text.data + skipped, text.length - skipped, "$$", 2);
    return opens || was_in_formula || span_starts_with(text, ":::") || opens_callout(reader, line);
}

/* `[^label]: ` opens a footnote, much as a bullet opens an item. */
static size_t footnote_label_length(struct span text)
{
    const char *close = span_starts_with(text, "[^") ? memchr(text.data, ']', text.length) : NULL;
    struct span rest =
        close ? span_slice(text, (size_t)(close - text.data), text.length) : (struct span){0};

    return span_starts_with(rest, "]: ")
               ? text.length - span_trim(span_slice(rest, 2, rest.length)).length
               : 0;
}

void paragraph_read(struct note *note, struct arena *arena, struct paragraph *paragraph)
{
    struct paragraph_reader reader = {note, arena, paragraph, paragraph->around};
    const struct line *end = paragraph->items + paragraph->count;
    const struct line *prose = after_definitions(&reader, paragraph->items, end);
    bool in_formula = false;

    paragraph->opening = paragraph->lead_in = NULL;
    if (is_banner(&reader, line_text(&reader, paragraph->items)))
        return;
    for (struct line *line = paragraph->items + (prose - paragraph->items);
         line < end && !note_is_overfull(note); line++) {
        size_t label = footnote_label_length(line_text(&reader, line));

        if (label) {
            prose_read(&reader, prose, line);
            line->start += label;
            prose = line;
        } else if (is_structure(&in_formula, &reader, line)) {
            prose_read(&reader, prose, line);
            paragraph_add_context(&reader, CONTEXT_OTHER, line, line_text(&reader, line));
            follow_callout(&reader, line);
            prose = line + 1;
        } else if (opens_table(&reader, line, end)) {
            prose_read(&reader, prose, line);
            add_table(&reader, line, end);
            return;
        }
    }
    prose_read(&reader, prose, end);
}
