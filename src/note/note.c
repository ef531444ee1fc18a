#include "note/note.h"

#include "note/inline.h"
#include "note/markdown.h"
#include "note/paragraph.h"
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
    } lines; /* of the body, whole */
    const char *heading[HEADING_LEVELS], *headings;
    size_t quote_depth;
};

static bool is_fence(struct span line, const char *fence)
{
    return span_starts_with(line, fence) && span_trim(line).length == strlen(fence);
}

static void add_about(struct note *note, struct arena *arena, const json_t *frontmatter)
{
    static const char *const keys[] = {"title",   "name",    "description", "desc",
                                       "summary", "aliases", "alias",       "tags"};
    struct strings parts = {0};

    note->title = text_or(json_get_text(frontmatter, "title"), json_get_text(frontmatter, "name"));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct strings values = json_strings(arena, json_object_get(frontmatter, keys[i]));

        ARRAY_EACH (value, &values)
            if (**value)
                ARRAY_PUSH(arena, &parts, *value);
    }

    struct span about =
        note->stamp.problem ? note->stamp.yaml : span_of(strings_join(arena, &parts, " · "));

    if (about.length)
        ARRAY_PUSH(arena, &note->contexts,
                   (struct context){CONTEXT_ABOUT, text_fold(arena, about), "", 1});
}

static bool looks_like_a_key(struct span line)
{
    size_t at = 0;

    while (at < line.length && (is_alphanumeric(line.data[at]) || strchr("_-", line.data[at])))
        at++;
    return at && at < line.length && line.data[at] == ':';
}

/* Tools that join or save files again leave byte order marks in the text. */
static size_t after_marks(struct span text, size_t at)
{
    while (span_starts_with(span_slice(text, at, text.length), "\ufeff"))
        at += strlen("\ufeff");
    return at;
}

static void read_frontmatter(struct note *note, struct arena *arena)
{
    struct span line = {0},
                rest = span_slice(note->text, after_marks(note->text, 0), note->text.length);
    struct yaml parsed;

    while (span_next_line(&line, &rest) && !span_trim(line).length)
        continue;

    bool is_toml = is_fence(line, "+++");
    size_t start = note->text.length - rest.length;

    if (!is_toml && !is_fence(line, "---"))
        return;
    while (span_next_line(&line, &rest)) {
        if (is_toml ? !is_fence(line, "+++") : !is_fence(line, "---") && !is_fence(line, "..."))
            continue;
        note->body_start = note->text.length - rest.length;
        note->has_other_header = is_toml;
        if (!is_toml) {
            struct span yaml = span_slice(note->text, start, (size_t)(line.data - note->text.data));

            note->stamp =
                stamp_read(&parsed, arena, yaml, STAMP_FRONTMATTER, line_number(note->text, start));
            add_about(note, arena, parsed.value);
        }
        return;
    }
    if (!is_toml && looks_like_a_key(span_slice(note->text, start, note->text.length)))
        note->stamp = (struct stamp){.problem = "no line of --- closes it",
                                     .problem_line = line_number(note->text, start) - 1};
}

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

static void read_paragraph(struct walker *walker, cmark_node *node)
{
    struct paragraph *paragraph = &walker->paragraph;
    size_t first = (size_t)cmark_node_get_start_line(node) - 1;
    size_t end = (size_t)cmark_node_get_end_line(node) + wrapped_stamp_lines(node);

    paragraph->count = 0;
    paragraph->headings = walker->headings;
    paragraph->opens_item = opens(node, CMARK_NODE_ITEM);
    paragraph->opens_quote = opens(node, CMARK_NODE_BLOCK_QUOTE);
    for (size_t index = first; index < end && index < walker->lines.count; index++)
        ARRAY_PUSH(walker->scratch, paragraph,
                   index == first
                       ? own_part(walker, index, (size_t)cmark_node_get_start_column(node) - 1, 0)
                       : own_part(walker, index, 0, walker->quote_depth));
    if (paragraph->count)
        paragraph_read(walker->note, walker->arena, paragraph);
}

static void add_context(struct walker *walker, cmark_node *node, enum context_form form,
                        const char *text)
{
    const struct line *first = &walker->lines.items[cmark_node_get_start_line(node) - 1];
    struct span opening = span_slice(walker->note->text, first->start, first->end);
    bool fenced = form == CONTEXT_CODE && (memmem(opening.data, opening.length, "```", 3) ||
                                           memmem(opening.data, opening.length, "~~~", 3));

    if (*text)
        ARRAY_PUSH(walker->arena, &walker->note->contexts,
                   (struct context){form, text, walker->headings, first->number + fenced});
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
    walker->headings = strings_join(walker->arena, &trail, " > ");
    add_context(walker, node, CONTEXT_HEADING, text);
}

static void visit(struct walker *walker, cmark_node *node, bool entering)
{
    cmark_node_type type = cmark_node_get_type(node);

    if (type == CMARK_NODE_BLOCK_QUOTE)
        walker->quote_depth += entering ? 1 : SIZE_MAX;
    else if (entering && type == CMARK_NODE_PARAGRAPH)
        read_paragraph(walker, node);
    else if (entering && type == CMARK_NODE_HEADING)
        read_heading(walker, node);
    else if (type == CMARK_NODE_CODE_BLOCK)
        add_context(walker, node, CONTEXT_CODE,
                    text_valid(walker->arena, span_of(cmark_node_get_literal(node))));
    else if (type == CMARK_NODE_HTML_BLOCK &&
             !inline_opens_stamp(span_trim(span_of(cmark_node_get_literal(node)))))
        add_context(walker, node, CONTEXT_OTHER,
                    text_fold(walker->arena, span_of(cmark_node_get_literal(node))));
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

static void read_body(struct note *note, struct arena *arena, struct span body)
{
    struct walker walker = {note, arena, arena_new(), .headings = ""};
    cmark_node *document = markdown_parse(body);
    cmark_iter *iterator = cmark_iter_new(document);

    find_lines(&walker);
    for (cmark_event_type event;
         !note_is_overfull(note) && (event = cmark_iter_next(iterator)) != CMARK_EVENT_DONE;)
        visit(&walker, cmark_iter_get_node(iterator), event == CMARK_EVENT_ENTER);
    cmark_iter_free(iterator);
    cmark_node_free(document);
    arena_free(walker.scratch);
}

void note_parse(struct note *out, struct arena *arena, struct span text)
{
    *out = (struct note){.text = text, .newline = line_ending(text)};
    read_frontmatter(out, arena);
    out->body_start = after_marks(text, out->body_start);

    struct span body = span_slice(text, out->body_start, text.length);

    if ((out->excess = markdown_excess(body)))
        return;
    read_body(out, arena, body);
    name_links(out, arena);
    if (note_is_overfull(out))
        out->excess = "more than the limit of 100,000 claims and other blocks";
}

struct error *note_read(struct note *out, struct arena *arena, struct span bytes)
{
    struct encoding encoding;
    struct span text;
    struct error *err = encoding_decode(&text, &encoding, arena, bytes);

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

static const char *chain_words(struct arena *arena, const char *so_far, const char *next)
{
    return so_far ? text_hash_of(arena, arena_printf(arena, "%s %s", so_far, next)) : next;
}

const char *note_text_hash(struct arena *arena, const struct note *note)
{
    const char *text_hash = NULL;

    ARRAY_EACH (claim, &note->claims)
        text_hash = chain_words(arena, text_hash, claim->text_hash);
    if (text_hash)
        return text_hash;
    text_hash = text_hash_of(arena, "");
    ARRAY_EACH (context, &note->contexts)
        text_hash = chain_words(arena, text_hash, text_fold(arena, span_of(context->text)));
    return text_hash;
}

size_t note_hash_extent(struct arena *arena, const struct note *note, const char *text_hash)
{
    const char *so_far = NULL;

    for (size_t i = 0; i < note->claims.count; i++)
        if (text_equal(so_far = chain_words(arena, so_far, note->claims.items[i].text_hash),
                       text_hash))
            return i + 1;
    return 0;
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
