#include "note/flavour.h"

/* In columns. */
enum { TAB_WIDTH = 4, CODE_INDENT = 4, LEAST_ITEM_INDENT = 2 };

struct tag_marker {
    struct flavour *flavour;
    struct map closed; /* the names of the tags that end a line */
    struct map open;   /* a name to the margin of its latest stand-in, while it is open */
};

static struct span own_words(const struct flavour *flavour, size_t index)
{
    struct span line = flavour_line(flavour, index);

    return span_trim(span_slice(line, margin_length(line), line.length));
}

static size_t indent_of(const struct flavour *flavour, size_t index)
{
    struct span line = flavour_line(flavour, index);
    size_t columns = 0;

    for (size_t at = 0; at < line.length && is_blank(line.data[at]); at++)
        columns += line.data[at] == '\t' ? TAB_WIDTH - columns % TAB_WIDTH : 1;
    return columns;
}

/* The indent of the next line that is not blank, or 0. */
static size_t indent_below(const struct flavour *flavour, size_t index)
{
    while (++index < flavour->count)
        if (span_trim(flavour_line(flavour, index)).length)
            return indent_of(flavour, index);
    return 0;
}

static const char *margin_of(const struct flavour *flavour, size_t index)
{
    struct span line = flavour_line(flavour, index);

    return arena_strndup(flavour->arena, line.data, margin_length(line));
}

/* An item that holds the lines which are indented by `depth` more columns. */
static const char *item_stand_in(const struct flavour *flavour, size_t index, size_t depth)
{
    int width = depth < LEAST_ITEM_INDENT || depth > CODE_INDENT ? CODE_INDENT : (int)depth;

    return arena_printf(flavour->arena, "%s%-*s" STAND_IN, margin_of(flavour, index), width, "+");
}

/* The length of the `!!!`, `???+` or `===` that the words start with, or 0. */
static size_t admonition_mark_length(struct span words)
{
    if (!span_starts_with(words, "!!!") && !span_starts_with(words, "???") &&
        !span_starts_with(words, "=== \""))
        return 0;
    return words.length > 3 && words.data[3] == '+' ? 4 : 3;
}

/* "!!! Never push to main" is a person shouting, so a kind or a quoted title must show otherwise.
 */
static bool read_admonition(struct span *title, struct arena *arena, struct span words,
                            bool has_body)
{
    static const char kinds[] = "abstract\nattention\nbug\ncaution\ndanger\nerror\nexample\n"
                                "failure\nhint\nimportant\ninfo\nnote\nquestion\nquote\nsuccess\n"
                                "summary\ntip\ntodo\nwarning\n";
    size_t length = 0;

    while (length < words.length && (is_name_byte(words.data[length]) || words.data[length] == '-'))
        length++;

    bool is_known = text_listed(kinds, text_lower(arena, arena_strndup(arena, words.data, length)));
    struct span rest = span_trim(span_slice(words, length, words.length));
    const char *quote = memchr(rest.data, '"', rest.length), *end = rest.data + rest.length;

    if (quote && quote < end - 1 && end[-1] == '"' &&
        (quote == rest.data || span_starts_with(rest, "inline "))) {
        *title = (struct span){quote + 1, (size_t)(end - quote) - 2};
        return is_known || has_body || !length;
    }
    if (!rest.length) {
        *title = is_known ? rest : words;
        return length && (is_known || has_body);
    }
    *title = rest;
    return is_known && has_body;
}

static void mark_admonition(struct flavour *flavour, size_t index, struct span words)
{
    size_t indent = indent_of(flavour, index), below = indent_below(flavour, index);
    size_t depth = below >= indent + LEAST_ITEM_INDENT ? below - indent : 0;
    struct span title;

    /* Words right below it that lack their indent keep the title by staying one paragraph. */
    if (!depth && index + 1 < flavour->count && own_words(flavour, index + 1).length)
        return;
    words = span_trim(span_slice(words, admonition_mark_length(words), words.length));
    if (!read_admonition(&title, flavour->arena, words, depth > 0))
        return;
    flavour->marks[index] = (struct marked_line){MARK_ADMONITION, .words = title,
                                                 .stand_in = item_stand_in(flavour, index, depth)};
}

/* The talk in an <example> is made up, so it claims nothing. `first` is the line below the tag. */
static void mark_dialogue(struct flavour *flavour, size_t first, struct tag opening)
{
    enum { LONGEST_DIALOGUE = 100 };
    bool is_dialogue = false;
    size_t end = first;
    struct tag tag;

    for (;; end++) {
        if (end == flavour->count || end - first > LONGEST_DIALOGUE || flavour->marks[end].is_kept)
            return;

        struct span words = own_words(flavour, end);

        if (span_contains(words, "```") || span_contains(words, "~~~"))
            return;
        if (tag_read(&tag, words) && tag.closes && span_equal(tag.name, opening.name))
            break;
        is_dialogue |=
            span_starts_with(words, "assistant:") || span_starts_with(words, "Assistant:");
    }
    if (!is_dialogue)
        return;

    struct span talk =
        span_slice(flavour->text, flavour->lines[first].start, flavour->lines[end - 1].end);

    for (size_t index = first; index < end; index++)
        flavour->marks[index] = (struct marked_line){
            index == first ? MARK_COMMENT : MARK_HIDDEN, .words = talk,
            .stand_in = arena_printf(flavour->arena, "%s" STAND_IN, margin_of(flavour, index))};
}

static void mark_opening(struct tag_marker *marker, size_t index, struct tag tag)
{
    struct flavour *flavour = marker->flavour;
    const char *name = span_copy(flavour->arena, tag.name), *margin = margin_of(flavour, index);
    size_t indent = indent_of(flavour, index), below = indent_below(flavour, index);
    bool follows_words =
        index && own_words(flavour, index - 1).length && !flavour->marks[index - 1].mark;
    bool is_closed = map_get(&marker->closed, name) != NULL;
    const char *stand_in;

    /* Wrapping can leave the <name> of a command's argument on a line of its own. */
    if (follows_words && *own_words(flavour, index - 1).data != '#' && !is_closed)
        return;
    /* A tag that is indented more than what it holds is no part of the item above it. */
    if (below < indent && indent < CODE_INDENT && !strchr(margin, '>'))
        margin = arena_printf(flavour->arena, "%*s", (int)below, "");
    if (below >= CODE_INDENT && below >= indent + LEAST_ITEM_INDENT)
        stand_in = item_stand_in(flavour, index, below - indent);
    else
        stand_in = arena_printf(flavour->arena, "%s" STAND_IN, margin);
    map_put(&marker->open, flavour->arena, name, margin);
    flavour->marks[index] =
        (struct marked_line){MARK_TAG, tag, .stand_in = stand_in, .is_closed = is_closed};
    if (text_listed("example\nexamples\n", text_lower(flavour->arena, name)))
        mark_dialogue(flavour, index + 1, tag);
}

/* Marks a line that ends in a closing tag. */
static void mark_closing(struct tag_marker *marker, size_t index, struct tag last)
{
    struct flavour *flavour = marker->flavour;
    struct marked_line *marked = &flavour->marks[index];
    struct span words = own_words(flavour, index);
    const char *name = span_copy(flavour->arena, last.name), *margin = margin_of(flavour, index);
    const char *opened_at = map_get(&marker->open, name);
    struct tag first;

    words.length -= last.length;
    if (tag_read(&first, words) && !first.closes && span_equal(first.name, last.name)) {
        words = span_trim(span_slice(words, first.length, words.length));
        if (!span_contains(words, arena_printf(flavour->arena, "</%s>", name)))
            *marked = (struct marked_line){MARK_ELEMENT, first, words,
                                           .stand_in =
                                               arena_printf(flavour->arena, "%s" STAND_IN, margin)};
        return;
    }
    if (words.length && !opened_at)
        return;
    if (opened_at && strlen(opened_at) < strlen(margin) && !strchr(margin, '>'))
        margin = opened_at;
    *marked = (struct marked_line){words.length ? MARK_LAST_WORDS : MARK_TAG, .tag = last};
    if (!words.length)
        marked->stand_in = arena_printf(flavour->arena, "%s" STAND_IN, margin);
    map_put(&marker->open, flavour->arena, name, NULL);
}

static void mark_lines(struct flavour *flavour)
{
    struct tag_marker marker = {.flavour = flavour};
    struct tag tag;

    for (size_t index = 0; index < flavour->count; index++)
        if (tag_read_last(&tag, own_words(flavour, index)))
            map_put(&marker.closed, flavour->arena, span_copy(flavour->arena, tag.name), flavour);
    for (size_t index = 0; index < flavour->count; index++) {
        struct span words = own_words(flavour, index);

        if (flavour->marks[index].is_kept || flavour->marks[index].mark)
            continue;
        if (admonition_mark_length(words))
            mark_admonition(flavour, index, words);
        else if (tag_read_last(&tag, words))
            mark_closing(&marker, index, tag);
        else if (tag_read(&tag, words) && tag.length == words.length)
            mark_opening(&marker, index, tag);
    }
}

bool flavour_may_apply(const struct flavour *flavour)
{
    struct tag tag;

    for (size_t index = 0; index < flavour->count; index++) {
        struct span words = own_words(flavour, index);

        if (admonition_mark_length(words) || tag_read(&tag, words))
            return true;
    }
    return span_contains(flavour->text, "%%");
}

void flavour_mark(struct flavour *flavour, const struct prose_block *blocks, size_t count)
{
    flavour->marks = arena_array(flavour->arena, flavour->count, sizeof *flavour->marks);
    for (const struct prose_block *block = blocks; count--; block++)
        for (size_t line = block->line; block->is_kept && line <= block->end_line; line++)
            flavour->marks[line - flavour->lines->number].is_kept = true;
    mark_lines(flavour);
    if (span_contains(flavour->text, "%%"))
        hidden_mark(flavour);
}

struct span flavour_markdown(const struct flavour *flavour, struct arena *arena)
{
    struct buffer markdown = buffer_new(arena);

    for (size_t index = 0; index < flavour->count; index++) {
        const char *stand_in = flavour->marks[index].stand_in;

        buffer_add_span(&markdown, stand_in ? span_of(stand_in) : flavour_line(flavour, index));
        buffer_add_char(&markdown, '\n');
    }
    return buffer_span(&markdown);
}

struct span flavour_restore(const struct flavour *flavour, struct span literal, size_t index)
{
    if (!flavour->marks || !span_contains(literal, STAND_IN))
        return literal;

    struct buffer restored = buffer_new(flavour->arena);

    for (struct span line; span_next_line(&line, &literal); index++) {
        if (index < flavour->count && flavour->marks[index].stand_in &&
            span_contains(line, STAND_IN)) {
            buffer_add(&restored, line.data, margin_length(line));
            line = own_words(flavour, index);
        }
        buffer_add_span(&restored, line);
        buffer_add_char(&restored, '\n');
    }
    return buffer_span(&restored);
}
