/* Obsidian's comments, which run from one %% to the next across any blocks. */
#include "note/flavour.h"

#include "note/inline.h"
#include "note/markdown.h"

enum { FENCE_LENGTH = sizeof "%%" - 1 };

struct text_place {
    size_t index;  /* of its line */
    size_t offset; /* in the note */
};

/* For each line, whether it is code or HTML, where %% opens no comment. */
static const bool *find_literal_lines(const struct flavour *flavour)
{
    bool *is_literal = arena_array(flavour->arena, flavour->count, sizeof *is_literal);
    struct span markdown = flavour_markdown(flavour, flavour->arena);

    if (markdown_excess(markdown))
        return is_literal;

    cmark_node *document = markdown_parse(markdown);
    cmark_iter *iterator = cmark_iter_new(document);

    while (cmark_iter_next(iterator) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(iterator);
        cmark_node_type type = cmark_node_get_type(node);

        if (type != CMARK_NODE_CODE_BLOCK && type != CMARK_NODE_HTML_BLOCK)
            continue;

        struct span line, rest = span_of(cmark_node_get_literal(node));
        size_t index = (size_t)cmark_node_get_start_line(node) - 1;
        struct span first = flavour_line(flavour, index);

        index += span_contains(first, "```") || span_contains(first, "~~~");
        for (; index < flavour->count && span_next_line(&line, &rest); index++)
            is_literal[index] = true;
    }
    cmark_iter_free(iterator);
    cmark_node_free(document);
    return is_literal;
}

/* Moves on within the line to a %% that starts a word, as those of `100%%` and `%%%` do not. */
static bool find_opening(struct text_place *place, const struct flavour *flavour)
{
    const struct line *line = &flavour->lines[place->index];

    while (place->offset < line->end) {
        struct span rest = span_slice(flavour->text, place->offset, line->end), target;
        bool starts_word = place->offset == line->start || strchr(" \t>", rest.data[-1]);

        if (starts_word && span_starts_with(rest, "%%") && !span_starts_with(rest, "%%%"))
            return true;
        place->offset += strchr("`\\", *rest.data) ? inline_piece_length(&target, rest) : 1;
    }
    return false;
}

/* Moves from the start of a comment to just after its end. */
static bool find_end(struct text_place *place, const struct flavour *flavour)
{
    struct span rest =
        span_slice(flavour->text, place->offset + FENCE_LENGTH, flavour->text.length);
    const char *fence = memmem(rest.data, rest.length, "%%", FENCE_LENGTH);

    if (!fence)
        return false;
    place->offset = (size_t)(fence - flavour->text.data) + FENCE_LENGTH;
    while (flavour->lines[place->index].end < place->offset)
        place->index++;
    return true;
}

/* Whether the text has only the marks of quotes and items. */
static bool is_only_markers(struct span text)
{
    for (size_t at = 0; at < text.length; at++) {
        while (at + 1 < text.length && is_digit(text.data[at]))
            at++;
        if (!strchr(" \t>-+*.)", text.data[at]))
            return false;
    }
    return true;
}

static struct span words_before(const struct flavour *flavour, struct text_place start)
{
    return span_slice(flavour->text, flavour->lines[start.index].start, start.offset);
}

static struct span words_after(const struct flavour *flavour, struct text_place end)
{
    return span_trim(span_slice(flavour->text, end.offset, flavour->lines[end.index].end));
}

/* sbt joins names with %%, so a pair within sentences is a comment only if one stands at an edge of
 * its line. Within one line, only a comment that ends it can be cut from the words. */
static bool can_hide(const struct flavour *flavour, struct text_place start, struct text_place end)
{
    struct text_place opened = {start.index, start.offset + FENCE_LENGTH};

    if (!words_after(flavour, end).length)
        return true;
    return start.index != end.index &&
           (is_only_markers(words_before(flavour, start)) || !words_after(flavour, opened).length);
}

static bool is_within_kept(const struct flavour *flavour, struct text_place start,
                           struct text_place end)
{
    for (size_t index = start.index; index <= end.index; index++)
        if (!flavour->marks[index].is_kept)
            return false;
    return true;
}

static void hide(struct flavour *flavour, struct text_place start, struct text_place end)
{
    struct span before = words_before(flavour, start), after = words_after(flavour, end);
    size_t first = start.index, stop = end.index + !after.length;

    if (!is_only_markers(before)) {
        flavour->lines[first].end = start.offset - 1;
        flavour->marks[first++] = (struct marked_line){.mark = MARK_NONE};
    }
    for (size_t index = first; index < stop; index++) {
        struct span line = flavour_line(flavour, index);
        size_t margin = index == start.index ? before.length : margin_length(line);

        flavour->marks[index] = (struct marked_line){
            index == first ? MARK_COMMENT : MARK_HIDDEN,
            .words = span_slice(flavour->text, start.offset, end.offset),
            .stand_in = arena_printf(flavour->arena, "%.*s%s", (int)margin, line.data,
                                     index == first ? STAND_IN : "")};
    }
    if (after.length) {
        flavour->lines[end.index].start = (size_t)(after.data - flavour->text.data);
        flavour->marks[end.index] = (struct marked_line){.mark = MARK_NONE};
    }
}

/* Obsidian hides all that follows a %% which is never closed. Only one on a line of its own is
 * surely meant so. */
static void hide_rest(struct flavour *flavour, struct text_place start)
{
    size_t last = flavour->count - 1;

    if (!span_equal(span_trim(flavour_line(flavour, start.index)), span_of("%%")))
        return;
    hide(flavour, start, (struct text_place){last, flavour->lines[last].end});
}

void hidden_mark(struct flavour *flavour)
{
    const bool *is_literal = find_literal_lines(flavour);
    struct text_place start = {0, flavour->lines->start};

    while (start.index < flavour->count) {
        if (is_literal[start.index] || !find_opening(&start, flavour)) {
            if (++start.index < flavour->count)
                start.offset = flavour->lines[start.index].start;
            continue;
        }

        struct text_place end = start;

        if (!find_end(&end, flavour)) {
            hide_rest(flavour, start);
            return;
        }
        if (!can_hide(flavour, start, end) && end.index != start.index)
            end = (struct text_place){start.index, start.offset + FENCE_LENGTH};
        else if (can_hide(flavour, start, end) && !is_within_kept(flavour, start, end))
            hide(flavour, start, end);
        start = end;
    }
}
