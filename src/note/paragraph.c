#include "note/paragraph.h"

#include "note/inline.h"
#include "note/markdown.h"

#include <string.h>

/* Some of a paragraph's lines, joined by newlines. */
struct paragraph_run {
    const struct line *lines;
    size_t count;
    struct span text;
};

struct paragraph_splitter {
    struct note *note;
    struct arena *arena;
    const struct paragraph *paragraph;
};

static struct span line_text(const struct paragraph_splitter *splitter, const struct line *line)
{
    return span_slice(splitter->note->text, line->start, line->end);
}

static struct paragraph_run join(const struct paragraph_splitter *splitter,
                                 const struct line *lines, size_t count)
{
    if (count == 1)
        return (struct paragraph_run){lines, 1, line_text(splitter, lines)};

    size_t length = count - 1;

    for (size_t i = 0; i < count; i++)
        length += lines[i].end - lines[i].start;

    struct buffer text = {splitter->arena, arena_alloc(splitter->arena, length + 1), 0, length + 1};

    for (size_t i = 0; i < count; i++) {
        buffer_add_text(&text, i ? "\n" : "");
        buffer_add_span(&text, line_text(splitter, &lines[i]));
    }
    return (struct paragraph_run){lines, count, buffer_span(&text)};
}

static size_t offset_in_note(const struct paragraph_run *run, size_t offset)
{
    const struct line *line = run->lines;

    for (; offset > line->end - line->start; line++)
        offset -= line->end - line->start + 1;
    return line->start + offset;
}

static void add_context(const struct paragraph_splitter *splitter, const struct line *line,
                        struct span text)
{
    const char *folded = text_fold(splitter->arena, text);

    if (*folded)
        ARRAY_PUSH(
            splitter->arena, &splitter->note->contexts,
            (struct context){CONTEXT_OTHER, folded, splitter->paragraph->headings, line->number});
}

/* The claim's own words: what stands before `end`, less any stamp that was typed after. */
static char *own_text(struct arena *arena, struct span text, size_t end)
{
    size_t copied = 0, start, stop;

    text = span_slice(text, 0, end);
    if (!inline_find_stamp(&start, &stop, text, 0))
        return inline_unescape(text_fold(arena, text));

    struct buffer own = buffer_new(arena);

    for (; inline_find_stamp(&start, &stop, text, copied); copied = stop)
        buffer_add_span(&own, span_slice(text, copied, start));
    buffer_add_span(&own, span_slice(text, copied, end));
    return inline_unescape(text_fold(arena, buffer_span(&own)));
}

static void read_stamp(struct claim *claim, struct arena *arena, const struct paragraph_run *run)
{
    size_t start, end;

    if (!inline_find_stamp(&start, &end, run->text, 0)) {
        claim->stamp_start = claim->stamp_end =
            offset_in_note(run, inline_before_block_id(run->text));
        return;
    }

    struct span comment =
        span_trim(span_slice(run->text, start + strlen("<!--"), end - strlen("-->")));
    char *yaml = span_copy(arena, span_trim(span_slice(comment, strlen("doxa"), comment.length)));

    for (char *at = yaml; (at = strchr(at, '\n'));)
        *at = ' ';
    claim->stamp_start = offset_in_note(run, start);
    claim->stamp_end = offset_in_note(run, end);
    claim->stamp = stamp_read(NULL, arena, span_of(yaml), STAMP_COMMENT, claim->line);
}

static bool is_task(struct span text)
{
    return text.length >= 3 && text.data[0] == '[' && text.data[2] == ']' &&
           (text.length == 3 || is_space(text.data[3]));
}

static bool is_obsidian_comment(const char *text)
{
    return text_starts_with(text, "%%") && text_ends_with(text, "%%");
}

/* A `<!--` within a stamp is not where the comments after the words begin. */
static size_t end_of_words(struct span text)
{
    size_t end = inline_before_comments(text), start, stop = 0;

    while (stop < end && end < text.length && inline_find_stamp(&start, &stop, text, stop))
        if (start < end && end < stop)
            return span_trim(span_slice(text, 0, start)).length;
    return end;
}

static void add_claim(const struct paragraph_splitter *splitter, struct paragraph_run run,
                      enum claim_form form, const char *columns)
{
    struct arena *arena = splitter->arena;
    size_t end = end_of_words(run.text);
    struct claim claim = {.form = form,
                          .text = own_text(arena, run.text, end),
                          .headings = splitter->paragraph->headings,
                          .context = splitter->paragraph->headings,
                          .columns = columns,
                          .line = run.lines->number,
                          .end_line = run.lines[run.count - 1].number,
                          .start = run.lines->start,
                          .end = offset_in_note(&run, end)};
    bool escaped = span_starts_with(run.text, "\\");
    bool prose = inline_has_prose(&splitter->note->links, arena, span_of(claim.text));

    if (!escaped &&
        (!prose || (form == CLAIM_ITEM && is_task(run.text)) || is_obsidian_comment(claim.text))) {
        add_context(splitter, run.lines, span_of(claim.text));
        return;
    }
    claim.text_hash = text_hash_of(arena, claim.text);
    read_stamp(&claim, arena, &run);
    ARRAY_PUSH(arena, &splitter->note->claims, claim);
}

static void add_prose(const struct paragraph_splitter *splitter, const struct line *first,
                      const struct line *end)
{
    bool is_item = splitter->paragraph->opens_item && first == splitter->paragraph->items;

    if (first < end)
        add_claim(splitter, join(splitter, first, (size_t)(end - first)),
                  is_item ? CLAIM_ITEM : CLAIM_PARAGRAPH, NULL);
}

static void add_table(const struct paragraph_splitter *splitter, const struct line *header,
                      const struct line *end)
{
    struct span names = row_inner(line_text(splitter, header));
    const char *columns = text_fold(splitter->arena, names);

    add_context(splitter, header, names);
    for (const struct line *row = header + 2; row < end && !note_is_overfull(splitter->note);
         row++) {
        struct span inner = row_inner(line_text(splitter, row));
        size_t start = (size_t)(inner.data - splitter->note->text.data);
        struct line cells = {start, start + inner.length, row->number};

        add_claim(splitter, join(splitter, &cells, 1), CLAIM_ROW, columns);
    }
}

static bool opens_table(const struct paragraph_splitter *splitter, const struct line *line,
                        const struct line *end)
{
    return line + 1 < end && row_is_delimiter(line_text(splitter, line + 1)) &&
           row_cell_count(row_inner(line_text(splitter, line))) ==
               row_cell_count(row_inner(line_text(splitter, line + 1)));
}

static bool renders_nothing(struct span text)
{
    cmark_node *document = markdown_parse(text);
    bool empty = !cmark_node_first_child(document);

    cmark_node_free(document);
    return empty;
}

/* cmark counts link definitions as part of the paragraph that follows them. */
static const struct line *after_definitions(const struct paragraph_splitter *splitter,
                                            const struct line *line, const struct line *end)
{
    enum { LONGEST_DEFINITION = 5 };

    while (line < end && span_starts_with(line_text(splitter, line), "[")) {
        size_t count = end - line < LONGEST_DEFINITION ? (size_t)(end - line) : LONGEST_DEFINITION;
        struct span ahead = join(splitter, line, count).text;

        if (!memmem(ahead.data, ahead.length, "]:", 2))
            break;
        while (count && !renders_nothing(join(splitter, line, count).text))
            count--;
        if (!count)
            break;
        line += count;
    }
    return line;
}

static bool is_banner(const struct paragraph_splitter *splitter, struct span text)
{
    return splitter->paragraph->opens_quote && !splitter->note->claims.count &&
           (span_starts_with(text, BANNER_SUPERSEDED) || span_starts_with(text, BANNER_RETRACTED));
}

/* Callout titles, `:::` fences and `$$` formulas are structure to other renderers. */
static bool is_structure(bool *in_formula, const struct paragraph_splitter *splitter,
                         const struct line *line)
{
    struct span text = line_text(splitter, line);
    bool was_in_formula = *in_formula;
    bool opens = !was_in_formula && span_starts_with(text, "$$");
    size_t skipped = opens ? 2 : 0;

    if (opens || was_in_formula)
        *in_formula = !memmem(text.data + skipped, text.length - skipped, "$$", 2);
    return opens || was_in_formula || span_starts_with(text, ":::") ||
           (splitter->paragraph->opens_quote && line == splitter->paragraph->items &&
            span_starts_with(text, "[!") && !span_starts_with(text, "[!["));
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

void paragraph_read(struct note *note, struct arena *arena, const struct paragraph *paragraph)
{
    const struct paragraph_splitter splitter = {note, arena, paragraph};
    const struct line *end = paragraph->items + paragraph->count;
    const struct line *prose = after_definitions(&splitter, paragraph->items, end);
    bool in_formula = false;

    if (is_banner(&splitter, line_text(&splitter, paragraph->items)))
        return;
    for (struct line *line = paragraph->items + (prose - paragraph->items);
         line < end && !note_is_overfull(note); line++) {
        size_t label = footnote_label_length(line_text(&splitter, line));

        if (label) {
            add_prose(&splitter, prose, line);
            line->start += label;
            prose = line;
        } else if (is_structure(&in_formula, &splitter, line)) {
            add_prose(&splitter, prose, line);
            add_context(&splitter, line, line_text(&splitter, line));
            prose = line + 1;
        } else if (opens_table(&splitter, line, end)) {
            add_prose(&splitter, prose, line);
            add_table(&splitter, line, end);
            return;
        }
    }
    add_prose(&splitter, prose, end);
}
