#include "anchor/ignore.h"

#include "base/regex.h"
#include "note/inline.h"
#include "note/markdown.h"
#include "note/splice.h"

/* A reason may follow: <!-- doxa ignore: made by the build --> */
#define COMMENT "<!--\\s*doxa[:\\s-]\\s*ignore(?:[\\s:][^\\n]*?)?-->"

static bool is_list(cmark_node *node)
{
    return node && cmark_node_get_type(node) == CMARK_NODE_LIST;
}

/* The block after a comment, or NULL. A comment between two items cuts their list in two, but its
 * author means only the next item. */
static cmark_node *block_after(cmark_node *comment)
{
    cmark_node *before = cmark_node_previous(comment), *node = comment;

    while (node && !cmark_node_next(node))
        node = cmark_node_parent(node);

    cmark_node *next = node ? cmark_node_next(node) : NULL;

    if (is_list(before) && is_list(next))
        return cmark_node_first_child(next);
    return next;
}

static void add_blocks(struct ignored_lines *ignored, struct arena *arena, const struct note *note,
                       struct regex *comment)
{
    size_t lines_above = line_number(note->text, note->body_start) - 1;
    cmark_node *document = markdown_parse(note->markdown);
    cmark_iter *walk = cmark_iter_new(document);

    while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(walk);
        struct regex_match match;

        if (cmark_node_get_type(node) != CMARK_NODE_HTML_BLOCK)
            continue;

        struct span html = span_trim(span_of(cmark_node_get_literal(node)));
        bool is_alone = regex_find(&match, comment, html, 0) == REGEX_MATCH && !match.start &&
                        match.end == html.length;
        cmark_node *block = is_alone ? block_after(node) : NULL;

        if (block)
            ARRAY_PUSH(arena, ignored,
                       (struct line_range){lines_above + (size_t)cmark_node_get_start_line(block),
                                           lines_above + (size_t)cmark_node_get_end_line(block)});
    }
    cmark_iter_free(walk);
    cmark_node_free(document);
}

struct ignored_lines ignored_lines_of(struct arena *arena, const struct note *note)
{
    struct ignored_lines ignored = {0};

    if (!note->text.length || !memmem(note->text.data, note->text.length, "doxa", strlen("doxa")) ||
        !memmem(note->text.data, note->text.length, "ignore", strlen("ignore")))
        return ignored;

    struct regex *comment = regex_builtin(arena, COMMENT, 0);
    struct span rest = note->text, line;
    struct regex_match match;

    for (size_t number = 1; span_next_line(&line, &rest); number++)
        if (regex_find(&match, comment, line, 0) == REGEX_MATCH &&
            !inline_is_code_at(line, match.start))
            ARRAY_PUSH(arena, &ignored, (struct line_range){number, number});
    if (ignored.count)
        add_blocks(&ignored, arena, note, comment);
    return ignored;
}

bool lines_are_ignored(const struct ignored_lines *ignored, size_t first, size_t last)
{
    ARRAY_EACH (range, ignored)
        if (range->first <= last && first <= range->last)
            return true;
    return false;
}
