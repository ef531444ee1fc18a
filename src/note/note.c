#include "note/note.h"

#include "note/code_block.h"
#include "note/flavour.h"
#include "note/header.h"
#include "note/inline.h"
#include "note/markdown.h"
#include "note/paragraph.h"
#include "note/shape.h"
#include "note/splice.h"

#include <stdlib.h>
#include <string.h>

enum { HEADING_LEVELS = 6, LONGEST_HEADING = 200 };

struct walker {
    struct note *note;
    struct arena *arena, *scratch;
    struct paragraph paragraph; /* the latest, whose room is used again */
    struct {
        ARRAY_OF(struct line);
    } lines;                /* of the body, whole */
    struct flavour flavour; /* it has no marks while the note is read as cmark alone would */
    struct nesting nesting;
    const char *heading[HEADING_LEVELS];
    size_t quote_depth;
};

static void find_lines(struct walker *walker)
{
    const struct note *note = walker->note;
    struct span line, rest = span_slice(note->text, note->body_start, note->text.length);

    for (size_t number = line_number(note->text, note->body_start); span_next_line(&line, &rest);
         number++) {
        size_t start = (size_t)(line.data - note->text.data);

        ARRAY_PUSH(walker->scratch, &walker->lines,
                   (struct line){start, start + line.length, number});
    }
}

/* A line without its first `skipped` bytes, its indentation, and the marks of that many quotes. */
static struct line own_part(const struct walker *walker, size_t index, size_t skipped,
                            size_t quotes)
{
    const char *text = walker->note->text.data;
    struct line line = walker->lines.items[index];

    line.start += skipped < line.end - line.start ? skipped : line.end - line.start;
    for (; line.start < line.end &&
           (is_blank(text[line.start]) || (text[line.start] == '>' && quotes));
         line.start++)
        quotes -= text[line.start] == '>';
    while (line.end > line.start && is_space(text[line.end - 1]))
        line.end--;
    return line;
}

static cmark_node *node_after(cmark_node *node)
{
    while (node && !cmark_node_next(node))
        node = cmark_node_parent(node);
    return node ? cmark_node_next(node) : NULL;
}

/* A stamp that was wrapped onto the next line is an HTML block to cmark, but still the claim's. */
static size_t wrapped_stamp_lines(cmark_node *paragraph)
{
    cmark_node *block = node_after(paragraph);

    if (!block || cmark_node_get_type(block) != CMARK_NODE_HTML_BLOCK ||
        cmark_node_get_start_line(block) != cmark_node_get_end_line(paragraph) + 1)
        return 0;

    struct span comment = span_trim(span_of(cmark_node_get_literal(block)));

    return inline_opens_stamp(comment) && strstr(comment.data, "-->")
               ? line_number(comment, comment.length)
               : 0;
}

static bool opens(cmark_node *node, cmark_node_type container)
{
    return !cmark_node_previous(node) && cmark_node_get_type(cmark_node_parent(node)) == container;
}

static struct container *innermost(const struct walker *walker)
{
    return nesting_innermost(&walker->nesting);
}

static bool is_table(const struct walker *walker, const struct paragraph *paragraph)
{
    return paragraph->count > 1 &&
           row_is_delimiter(
               span_slice(walker->note->text, paragraph->items[1].start, paragraph->items[1].end));
}

/* Most lead-ins announce a list, a table or code, and say nothing of a paragraph. */
static bool introduces_paragraph(const char *lead_in)
{
    return shape_is_warning_label(lead_in) ||
           (shape_is_bold(lead_in) && shape_is_label(lead_in, false));
}

/* A warning also covers a block of the same kind that follows with nothing in between, such as a
 * list with another bullet, or more code in one language. Called once a list or code has used the
 * lead-in up. */
static void carry_warning_on(struct walker *walker, cmark_node *node, const char *lead_in)
{
    cmark_node *next = cmark_node_next(node);

    if (lead_in && next && cmark_node_get_type(next) == cmark_node_get_type(node) &&
        text_equal(text_or(cmark_node_get_fence_info(next), ""),
                   text_or(cmark_node_get_fence_info(node), "")) &&
        shape_is_warning_label(lead_in))
        innermost(walker)->lead_in = lead_in;
}

static const struct marked_line *mark_at(const struct walker *walker, size_t index)
{
    static const struct marked_line none = {.mark = MARK_NONE};

    return walker->flavour.marks && index < walker->lines.count ? &walker->flavour.marks[index]
                                                                : &none;
}

static void close_tag(struct walker *walker, const struct tag *tag)
{
    nesting_close_section(&walker->nesting, span_copy(walker->scratch, tag->name));
}

/* Reads the lines that have been put in `walker->paragraph`, and leaves it empty. */
static void read_lines(struct walker *walker)
{
    struct paragraph *paragraph = &walker->paragraph;
    const char *lead_in = innermost(walker)->lead_in;

    if (!paragraph->count)
        return;
    if (lead_in && !is_table(walker, paragraph) && !introduces_paragraph(lead_in))
        innermost(walker)->lead_in = NULL;
    paragraph->warning =
        lead_in && shape_is_warning_label(lead_in) && shape_is_label(lead_in, false) ? lead_in
                                                                                     : NULL;
    paragraph->nesting = &walker->nesting;
    paragraph->around = nesting_take(&walker->nesting);
    paragraph_read(walker->note, walker->arena, paragraph);
    innermost(walker)->lead_in = paragraph->lead_in;
    if (paragraph->opens_item)
        innermost(walker)->opening = paragraph->opening;
    paragraph->count = 0;
    paragraph->opens_item = paragraph->opens_quote = paragraph->is_whole_item = false;
}

static void add_context(struct walker *walker, enum context_form form, const char *text,
                        size_t index)
{
    if (*text)
        ARRAY_PUSH(walker->arena, &walker->note->contexts,
                   (struct context){form, text, innermost(walker)->around.headings,
                                    walker->lines.items[0].number + index});
}

static size_t first_line_of(cmark_node *node)
{
    return (size_t)cmark_node_get_start_line(node) - 1;
}

/* Where each line of the code stands in the note. It ends its line there, after any markers. */
static void find_code_lines(struct code_block *block, struct walker *walker, struct span code,
                            size_t index)
{
    struct span text = walker->note->text, line;

    for (; index < walker->lines.count && span_next_line(&line, &code); index++) {
        struct line whole = walker->lines.items[index], own = whole;
        struct span words = span_trim(line);

        while (own.end > own.start && is_space(text.data[own.end - 1]))
            own.end--;
        own.start = own.end;
        if (words.length <= own.end - whole.start &&
            span_equal(span_slice(text, own.end - words.length, own.end), words))
            own.start -= words.length;
        for (const char *at = words.data;
             words.length && at > line.data && own.start > whole.start &&
             is_blank(text.data[own.start - 1]);
             at--)
            own.start--;
        ARRAY_PUSH(walker->scratch, block, own);
    }
}

static void read_code(struct walker *walker, cmark_node *node)
{
    const struct line *first = &walker->lines.items[first_line_of(node)];
    struct span opening = span_slice(walker->note->text, first->start, first->end);
    bool is_fenced = span_contains(opening, "```") || span_contains(opening, "~~~");
    struct span code = flavour_restore(&walker->flavour, span_of(cmark_node_get_literal(node)),
                                       first_line_of(node) + is_fenced);
    const char *info = text_or(cmark_node_get_fence_info(node), "");
    const char *lead_in = innermost(walker)->lead_in;
    struct code_block block = {.around = nesting_take(&walker->nesting)};

    carry_warning_on(walker, node, lead_in);
    add_context(walker, CONTEXT_CODE, text_valid(walker->arena, code),
                first_line_of(node) + is_fenced);
    block.language =
        text_lower(walker->arena, arena_strndup(walker->scratch, info, strcspn(info, " {,:")));
    find_code_lines(&block, walker, code, first_line_of(node) + is_fenced);
    code_block_read(walker->note, walker->arena, &block);
}

static const char *plain_text(struct arena *arena, cmark_node *node)
{
    struct buffer text = buffer_new(arena);
    cmark_iter *iterator = cmark_iter_new(node);

    while (cmark_iter_next(iterator) != CMARK_EVENT_DONE) {
        cmark_node *part = cmark_iter_get_node(iterator);
        cmark_node_type type = cmark_node_get_type(part);

        if (type == CMARK_NODE_TEXT || type == CMARK_NODE_CODE || type == CMARK_NODE_SOFTBREAK)
            buffer_add_text(&text, text_or(cmark_node_get_literal(part), " "));
    }
    cmark_iter_free(iterator);
    return text_fold(arena, buffer_span(&text));
}

static void read_heading(struct walker *walker, cmark_node *node)
{
    size_t level = (size_t)cmark_node_get_heading_level(node) - 1;
    const char *text = plain_text(walker->arena, node);
    const char *above[HEADING_LEVELS];
    struct strings trail = {above, 0, HEADING_LEVELS};

    if (!walker->note->title && level == 0 && *text)
        walker->note->title = text;
    walker->heading[level] = text_shorten(walker->arena, text, LONGEST_HEADING);
    for (size_t i = 0; i < HEADING_LEVELS; i++) {
        if (i > level)
            walker->heading[i] = NULL;
        if (walker->heading[i] && *walker->heading[i])
            ARRAY_PUSH(walker->arena, &trail, walker->heading[i]);
    }
    nesting_restart(&walker->nesting, surroundings_of_headings(walker->arena, &trail));
    add_context(walker, CONTEXT_HEADING, text, first_line_of(node));
}

static void read_html(struct walker *walker, cmark_node *node, const char *html)
{
    add_context(walker, CONTEXT_OTHER, html, first_line_of(node));
    if (text_starts_with(html, "<!--"))
        return;
    /* A whole element is what the lead-in announced. */
    if (!shape_html_title(walker->scratch, html) && (strstr(html, "</") || strstr(html, "/>")))
        innermost(walker)->lead_in = NULL;
    nesting_follow_html(&walker->nesting, html);
}

/* The words of `<rule>Use tabs.</rule>` are a paragraph of their own. */
static void read_element(struct walker *walker, size_t index, struct span words)
{
    struct paragraph *paragraph = &walker->paragraph;
    size_t start = (size_t)(words.data - walker->note->text.data);

    paragraph->opens_item = paragraph->opens_quote = false;
    ARRAY_PUSH(walker->scratch, paragraph,
               (struct line){start, start + words.length, walker->lines.items[index].number});
    read_lines(walker);
}

static void read_stand_in(struct walker *walker, size_t index)
{
    const struct marked_line *marked = mark_at(walker, index);
    const struct tag *tag = &marked->tag;
    struct arena *arena = walker->arena;
    struct line own = own_part(walker, index, 0, walker->quote_depth);
    struct span line = span_slice(walker->note->text, own.start, own.end);

    if (marked->mark == MARK_HIDDEN)
        return;
    if (marked->mark != MARK_ELEMENT)
        add_context(walker, CONTEXT_OTHER,
                    text_fold(arena, marked->mark == MARK_COMMENT ? marked->words : line), index);
    if (marked->mark == MARK_COMMENT)
        return;
    if (marked->mark == MARK_ADMONITION)
        nesting_open_section(&walker->nesting, "!!!", text_fold(arena, marked->words));
    else if (!tag->closes)
        nesting_open_section(&walker->nesting, span_copy(walker->scratch, tag->name),
                             tag_title(arena, tag));
    if (marked->mark == MARK_ADMONITION || marked->is_closed)
        nesting_outlast_headings(&walker->nesting);
    if (marked->mark == MARK_ELEMENT)
        read_element(walker, index, marked->words);
    if (marked->mark == MARK_ELEMENT || tag->closes)
        close_tag(walker, tag);
}

static struct line without_tag(const struct walker *walker, struct line line,
                               const struct tag *last)
{
    if (line.end - line.start > last->length)
        line.end -= last->length;
    while (line.end > line.start && is_blank(walker->note->text.data[line.end - 1]))
        line.end--;
    return line;
}

/* A stand-in that is indented far enough is more of the paragraph to cmark, but still ends it. */
static void read_paragraph(struct walker *walker, cmark_node *node)
{
    struct paragraph *paragraph = &walker->paragraph;
    size_t first = first_line_of(node), column = (size_t)cmark_node_get_start_column(node) - 1;
    size_t end = (size_t)cmark_node_get_end_line(node) + wrapped_stamp_lines(node);

    paragraph->opens_item = opens(node, CMARK_NODE_ITEM);
    paragraph->opens_quote = opens(node, CMARK_NODE_BLOCK_QUOTE);
    paragraph->is_whole_item = paragraph->opens_item && !cmark_node_next(node);
    for (size_t index = first; index < end && index < walker->lines.count; index++) {
        const struct marked_line *marked = mark_at(walker, index);
        struct line line = index == first ? own_part(walker, index, column, 0)
                                          : own_part(walker, index, 0, walker->quote_depth);

        if (marked->stand_in && marked->mark != MARK_ADMONITION) {
            read_lines(walker);
            read_stand_in(walker, index);
        } else if (marked->mark == MARK_LAST_WORDS) {
            ARRAY_PUSH(walker->scratch, paragraph, without_tag(walker, line, &marked->tag));
            read_lines(walker);
            close_tag(walker, &marked->tag);
        } else {
            ARRAY_PUSH(walker->scratch, paragraph, line);
        }
    }
    read_lines(walker);
}

static void enter_container(struct walker *walker, cmark_node *node)
{
    const char *lead_in = innermost(walker)->lead_in;
    struct surroundings around = nesting_take(&walker->nesting);

    if (cmark_node_get_type(node) == CMARK_NODE_LIST)
        carry_warning_on(walker, node, lead_in);
    nesting_enter(&walker->nesting, around);
}

static void visit(struct walker *walker, cmark_node *node, bool entering)
{
    cmark_node_type type = cmark_node_get_type(node);
    struct span literal =
        type == CMARK_NODE_HTML_BLOCK ? span_of(cmark_node_get_literal(node)) : (struct span){0};
    const struct marked_line *marked = mark_at(walker, first_line_of(node));

    /* The item that stands in for a tag must not end its section. */
    if ((type == CMARK_NODE_LIST || type == CMARK_NODE_ITEM) && marked->mark == MARK_TAG)
        return;
    if (type == CMARK_NODE_BLOCK_QUOTE && entering)
        walker->quote_depth++;
    else if (type == CMARK_NODE_BLOCK_QUOTE)
        walker->quote_depth--;
    if (type == CMARK_NODE_BLOCK_QUOTE || type == CMARK_NODE_LIST || type == CMARK_NODE_ITEM) {
        if (entering)
            enter_container(walker, node);
        else
            nesting_leave(&walker->nesting);
    } else if (entering && type == CMARK_NODE_PARAGRAPH) {
        read_paragraph(walker, node);
    } else if (entering && type == CMARK_NODE_HEADING) {
        read_heading(walker, node);
    } else if (type == CMARK_NODE_CODE_BLOCK) {
        read_code(walker, node);
    } else if (type == CMARK_NODE_THEMATIC_BREAK || span_starts_with(literal, EMPTY_COMMENT)) {
        innermost(walker)->lead_in = NULL;
    } else if (literal.data && marked->stand_in) {
        read_stand_in(walker, first_line_of(node));
    } else if (literal.data && !inline_opens_stamp(span_trim(literal))) {
        literal = flavour_restore(&walker->flavour, literal, first_line_of(node));
        read_html(walker, node, text_fold(walker->arena, literal));
    }
}

static void name_links(struct note *note, struct arena *arena)
{
    size_t kept = 0;

    ARRAY_EACH (target, &note->links)
        if (!strstr(*target, "://"))
            note->links.items[kept++] = note_link_name(arena, span_of(*target));
    note->links.count = kept;
    strings_sort_unique(&note->links);
}

static void walk(struct walker *walker)
{
    struct note *note = walker->note;
    const char *buried_under = json_get_text(note->stamp.keys, STAMP_CONTEXT);
    struct surroundings page = {.headings = "", .context = text_or(buried_under, "")};
    cmark_node *document = markdown_parse(note->markdown);
    cmark_iter *iterator = cmark_iter_new(document);

    memset(walker->heading, 0, sizeof walker->heading);
    walker->nesting = (struct nesting){.arena = walker->arena, .scratch = walker->scratch};
    nesting_enter(&walker->nesting, page);
    for (cmark_event_type event;
         !note_is_overfull(note) && (event = cmark_iter_next(iterator)) != CMARK_EVENT_DONE;)
        visit(walker, cmark_iter_get_node(iterator), event == CMARK_EVENT_ENTER);
    cmark_iter_free(iterator);
    cmark_node_free(document);
}

/* Gives the note the blocks that cmark alone finds, which are those that format 1 speaks of. */
static void take_plain_blocks(struct note *note, const struct note *plain)
{
    size_t next = 0, prose_count = 0;

    note->prose_blocks = plain->prose_blocks;
    ARRAY_EACH (block, &note->prose_blocks) {
        block->is_one_claim = false;
        for (; next < note->claims.count && note->claims.items[next].line <= block->end_line;
             next++) {
            const struct claim *claim = &note->claims.items[next];

            prose_count += claim_is_prose(claim);
            block->is_one_claim = claim_is_prose(claim) && text_equal(claim->text, block->text);
        }
        block->claims_through = prose_count;
    }
}

/* Reads the body again if it has blocks that cmark does not know. `header` is the note before its
 * body was read. */
static void walk_flavour(struct walker *walker, const struct note *header)
{
    struct note *note = walker->note, plain = *note;
    struct flavour *flavour = &walker->flavour;

    *flavour = (struct flavour){walker->scratch, note->text, walker->lines.items,
                                .count = walker->lines.count};
    if (!flavour->count || note_is_overfull(note) || !flavour_may_apply(flavour))
        return;
    flavour_mark(flavour, plain.prose_blocks.items, plain.prose_blocks.count);
    *note = *header;
    note->markdown = flavour_markdown(flavour, walker->arena);
    note->excess = markdown_excess(note->markdown);
    if (note->excess)
        return;
    walk(walker);
    take_plain_blocks(note, &plain);
    if (!plain.prose_blocks.count)
        note->blockless_hash = note_text_hash(walker->arena, &plain);
}

static void read_body(struct note *note, struct arena *arena)
{
    struct walker walker = {note, arena, .scratch = arena_new()};
    const struct note header = *note;

    find_lines(&walker);
    walk(&walker);
    walk_flavour(&walker, &header);
    arena_free(walker.scratch);
}

/* A header that format 1 stamped has a hash of another kind for the same words. */
static void update_header_hash(struct note *note, struct arena *arena)
{
    const char *stored = json_get_text(note->stamp.keys, STAMP_TEXT_HASH);

    if (stored && !note_hash_extent(arena, note, stored))
        json_set_text(note->stamp.keys, STAMP_TEXT_HASH, note_update_hash(arena, note, stored));
}

static void parse(struct note *out, struct arena *arena, struct span text, const struct map *kept)
{
    *out = (struct note){.text = text, .newline = line_ending(text), .kept = kept};
    note_read_header(out, arena);
    out->markdown = span_slice(text, out->body_start, text.length);
    out->excess = markdown_excess(out->markdown);
    if (out->excess)
        return;
    read_body(out, arena);
    name_links(out, arena);
    update_header_hash(out, arena);
    if (note_is_overfull(out))
        out->excess = "more than the limit of 100,000 claims and other blocks";
}

void note_parse(struct note *out, struct arena *arena, struct span text)
{
    parse(out, arena, text, NULL);
}

struct note note_reread(struct arena *arena, const struct note *note, struct span text)
{
    struct note edited;

    parse(&edited, arena, text, note->kept);
    edited.encoding = note->encoding;
    return edited;
}

void note_keep_whole(struct note *note, struct arena *arena, const struct map *kept)
{
    note->kept = kept;
    *note = note_reread(arena, note, note->text);
}

struct error *note_read(struct note *out, struct arena *arena, struct span bytes)
{
    return note_read_as(out, arena, bytes, NULL);
}

struct error *note_read_as(struct note *out, struct arena *arena, struct span bytes,
                           const char *charset)
{
    struct encoding encoding;
    struct span text;
    struct error *err = encoding_decode_as(&text, &encoding, arena, bytes, charset);

    if (err)
        return err;
    note_parse(out, arena, text);
    out->encoding = encoding;
    if (!out->excess)
        return NULL;
    err = error_new(ERROR_INPUT, "it has %s; split it", out->excess);
    *out = (struct note){0};
    return err;
}

char *note_link_name(struct arena *arena, struct span target)
{
    struct buffer name = buffer_new(arena);

    for (size_t at = 0; at < target.length && !strchr("#|\"", target.data[at]); at++) {
        char digits[3] = {0}, *end = digits, byte = target.data[at];

        if (byte == '%' && at + 2 < target.length)
            byte = (char)strtol(memcpy(digits, target.data + at + 1, 2), &end, 16);
        if (end == digits + 2)
            at += 2;
        else
            byte = target.data[at];
        if (byte == '/')
            buffer_truncate(&name, 0);
        else if (!strchr("<>\\", byte))
            buffer_add_char(&name, byte);
    }

    char *lower = text_lower(arena, text_fold(arena, buffer_span(&name)));

    if (text_ends_with(lower, ".md"))
        lower[strlen(lower) - strlen(".md")] = '\0';
    return lower;
}
