/* Taking one claim out of a note, so that nothing shows where it stood. */
#include "note/edit.h"

#include "note/code_block.h"
#include "note/compare.h"
#include "note/paragraph.h"
#include "note/shape.h"
#include "note/splice.h"

struct remover {
    struct arena *arena;
    const struct note *note;
    const struct claim *claim;
    size_t start, end; /* the whole lines of the claim, its stamps and its properties */
    struct note result;
};

static struct span line_at(const struct remover *remover, size_t offset)
{
    struct span text = remover->note->text;

    return span_slice(text, line_start(text, offset), line_after(text, offset));
}

/* The line above the one that starts at `start`, trimmed. It is empty at the top of the body. */
static struct span line_above(const struct remover *remover, size_t start)
{
    return start > remover->note->body_start ? span_trim(line_at(remover, start - 1)) : span_of("");
}

/* Whether the note with these splices has lost the claim and nothing else. If so, it is the result.
 */
static bool try_splices(struct remover *remover, struct splices *splices)
{
    const struct note *note = remover->note;

    remover->result =
        note_reread(remover->arena, note, splice_all(remover->arena, note->text, splices));
    return note_has_lost_only(note, &remover->result, remover->claim);
}

static bool try_splice(struct remover *remover, size_t start, size_t end, const char *text)
{
    return try_splices(remover, &(struct splices){&(struct splice){start, end, text}, 1, 1});
}

/* The same for whole lines, of whose blank neighbours only one is left. */
static bool try_without_lines(struct remover *remover, size_t start, size_t end)
{
    struct span text = remover->note->text;
    bool is_at_top = start == remover->note->body_start;
    bool is_blank_above = !is_at_top && line_is_empty(text, start - 1);

    if (is_blank_above && line_is_empty(text, end))
        start = line_start(text, start - 1);
    else if (is_at_top && line_is_empty(text, end))
        end = line_after(text, end);
    return try_splice(remover, start, end, "");
}

static bool is_fence(struct span line)
{
    return span_starts_with(line, "```") || span_starts_with(line, "~~~");
}

/* The comment above a command goes with it, unless the next command stands under it too. */
static bool remove_statement(struct remover *remover)
{
    struct span text = remover->note->text, below = span_trim(line_at(remover, remover->end));
    size_t start = remover->start, end = remover->end;

    if (!below.length || is_fence(below) || span_starts_with(below, "#"))
        while (span_starts_with(line_above(remover, start), "#") && remover->claim->code.comment)
            start = line_start(text, start - 1);
    if (is_fence(line_above(remover, start)) && is_fence(below) &&
        try_without_lines(remover, line_start(text, start - 1), line_after(text, end)))
        return true;
    if (is_fence(line_above(remover, start)) && !below.length)
        end = line_after(text, end);
    else if (is_fence(below) && start > remover->note->body_start &&
             !line_above(remover, start).length)
        start = line_start(text, start - 1);
    return try_without_lines(remover, start, end) ||
           try_splice(remover, remover->start, remover->end, "");
}

/* When the last entry of a folder goes, the one above it ends the branch. */
static bool remove_tree_entry(struct remover *remover)
{
    struct span text = remover->note->text;
    struct span own = span_slice(text, remover->start, remover->claim->start);
    const char *corner = memmem(own.data, own.length, "└", strlen("└"));
    struct splices splices = {0};

    ARRAY_PUSH(remover->arena, &splices, (struct splice){remover->start, remover->end, ""});
    for (size_t start = remover->start; corner && start > remover->note->body_start;) {
        size_t column = (size_t)(corner - own.data);

        start = line_start(text, start - 1);

        struct span line = line_at(remover, start);

        if (line.length <= column || memcmp(line.data, own.data, column) != 0)
            break;

        struct span rest = span_slice(line, column, line.length);
        bool is_sibling = span_starts_with(rest, "├");

        if (!is_sibling && !span_starts_with(rest, "│"))
            break;
        ARRAY_PUSH(
            remover->arena, &splices,
            (struct splice){start + column, start + column + strlen("├"), is_sibling ? "└" : " "});
        if (is_sibling)
            break;
    }
    return try_splices(remover, &splices) || try_splice(remover, remover->start, remover->end, "");
}

/* The length of the bullet or number that the text starts with, and of the space after it. */
static size_t marker_length(struct span text)
{
    size_t length = 0;

    while (length < text.length && is_digit(text.data[length]))
        length++;
    if (length + 1 >= text.length || !strchr(length ? ".)" : "-*+", text.data[length]) ||
        !is_blank(text.data[length + 1]))
        return 0;
    for (length++; length < text.length && is_blank(text.data[length]);)
        length++;
    return length;
}

static size_t indent_length(struct span text, size_t limit)
{
    size_t length = 0;

    while (length < text.length && length < limit && is_blank(text.data[length]))
        length++;
    return length;
}

/* The lines of an item's children, as they are moved up into its place. */
struct lifter {
    struct span margin, marker;  /* what stood before the item's words */
    size_t indent;               /* of its own children, beyond the margin */
    size_t old_width, new_width; /* of the marker of the child in hand */
    struct buffer lines;
};

/* A child takes its parent's marker, since another kind would end the list. */
static void lift_line(struct lifter *lifter, struct span line)
{
    struct span own = span_slice(line, lifter->margin.length, line.length);

    if (!lifter->indent)
        lifter->indent = indent_length(own, own.length);
    own = span_slice(own, indent_length(own, lifter->indent), own.length);
    buffer_add_span(&lifter->lines, lifter->margin);

    size_t marker = marker_length(own);

    if (marker) {
        lifter->old_width = marker;
        lifter->new_width = lifter->marker.length;
        buffer_add_span(&lifter->lines, lifter->marker);
        own = span_slice(own, marker, own.length);
    } else if (is_blank(*own.data) && lifter->new_width > lifter->old_width) {
        buffer_printf(&lifter->lines, "%*s", (int)(lifter->new_width - lifter->old_width), "");
    } else if (is_blank(*own.data)) {
        own =
            span_slice(own, indent_length(own, lifter->old_width - lifter->new_width), own.length);
    }
    buffer_add_span(&lifter->lines, own);
}

/* Returns where the children end, which is `at` if there are none. */
static size_t lift_children(struct lifter *lifter, const struct remover *remover, size_t at)
{
    struct span text = remover->note->text;
    size_t end = at;

    for (; at < text.length; at = line_after(text, at)) {
        struct span line = line_at(remover, at);
        size_t margin = lifter->margin.length;

        if (line_is_empty(text, at))
            continue;
        if (line.length <= margin || memcmp(line.data, lifter->margin.data, margin) != 0 ||
            !is_blank(line.data[margin]))
            break;
        if (lifter->lines.length)
            buffer_add_span(&lifter->lines, span_slice(text, end, at));
        lift_line(lifter, line);
        end = line_after(text, at);
    }
    return end;
}

static bool remove_item(struct remover *remover)
{
    struct span text = remover->note->text;
    struct span before = span_slice(text, remover->start, remover->claim->start);
    size_t margin = 0, next = remover->end;

    while (margin < before.length && (is_blank(before.data[margin]) || before.data[margin] == '>'))
        margin++;

    struct lifter lifter = {span_slice(before, 0, margin),
                            span_slice(before, margin, before.length),
                            .lines = buffer_new(remover->arena)};
    size_t end = lift_children(&lifter, remover, remover->end);

    if (end == remover->end)
        return try_without_lines(remover, remover->start, end);
    while (next < end && (is_space(text.data[next]) || text.data[next] == '>'))
        next++;

    struct span first_child = span_slice(text, next, end);

    /* What is left of the item's own words moves up to its marker. */
    if (!marker_length(first_child) && !is_fence(first_child) &&
        try_splice(remover, remover->claim->start, next, ""))
        return true;
    return try_splice(remover, remover->start, end, lifter.lines.data);
}

/* A label that has nothing left to introduce would introduce the next block, so it goes too. */
static bool remove_with_label(struct remover *remover)
{
    struct span text = remover->note->text;
    size_t start = remover->start;

    while (start > remover->note->body_start && line_is_empty(text, start - 1))
        start = line_start(text, start - 1);
    return remover->claim->lead_in &&
           span_equal(line_above(remover, start), span_of(remover->claim->lead_in)) &&
           try_without_lines(remover, line_start(text, start - 1), remover->end);
}

/* The lines above and below a claim may run together once it has gone. */
static bool remove_and_separate(struct remover *remover)
{
    struct span text = remover->note->text;
    const char *newline = remover->note->newline;
    size_t above = remover->start;

    while (above > remover->note->body_start && strchr("\r\n", text.data[above - 1]))
        above--;
    if (line_above(remover, remover->start).length &&
        try_splice(remover, above, remover->end, arena_printf(remover->arena, "  %s", newline)))
        return true;
    return try_splice(remover, remover->start, remover->end, newline) ||
           remove_with_label(remover) ||
           try_splice(remover, remover->claim->start, remover->end,
                      arena_printf(remover->arena, EMPTY_COMMENT "%s", newline));
}

static size_t end_of_lines(const struct note *note, const struct claim *claim)
{
    size_t end = line_start(note->text, claim->start);

    for (size_t line = claim->line; line <= claim->end_line; line++)
        end = line_after(note->text, end);
    if (claim->typed.keys)
        end = claim->typed.end;
    while (claim_is_item(claim) &&
           shape_is_property(span_trim(span_slice(note->text, end, line_after(note->text, end)))))
        end = line_after(note->text, end);
    return end;
}

static bool has_entries(const struct note *note, const struct claim *folder)
{
    const struct claim *next = folder + 1;

    return next < note->claims.items + note->claims.count && next->form == CLAIM_TREE_ENTRY &&
           strlen(next->context) > strlen(folder->context) &&
           text_starts_with(next->code.path, folder->code.path);
}

/* Whether the claim shares its lines with a comment, or with the end of a section. */
static bool shares_line(const struct remover *remover, size_t end)
{
    struct span text = remover->note->text;
    struct span before = span_trim(span_slice(text, remover->start, remover->claim->start));
    struct span after = span_trim(span_slice(text, end, line_after(text, end)));

    if (span_contains(before, "%%") || span_starts_with(after, "%%"))
        return true;
    return span_starts_with(after, "</") && !span_contains(before, "<");
}

/* Takes out the words, and their bullet if that is all that stands before them. */
static bool remove_words(struct remover *remover, size_t end)
{
    struct span text = remover->note->text;
    size_t start = remover->claim->start;
    size_t own = remover->start + indent_length(line_at(remover, start), start - remover->start);

    while (end < text.length && is_blank(text.data[end]))
        end++;
    if (own + marker_length(span_slice(text, own, text.length)) == start &&
        try_splice(remover, own, end, ""))
        return true;
    return try_splice(remover, start, end, "");
}

static bool remove_lines(struct remover *remover)
{
    const struct claim *claim = remover->claim;
    size_t end = claim->stamp_end > claim->end ? claim->stamp_end : claim->end;

    if (claim->form == CLAIM_TREE_ENTRY)
        return remove_tree_entry(remover);
    if (claim_is_code(claim))
        return remove_statement(remover);
    if (claim->form != CLAIM_ROW && shares_line(remover, end))
        return remove_words(remover, end);
    if (claim_is_item(claim) ? remove_item(remover)
                             : try_without_lines(remover, remover->start, remover->end))
        return true;
    return remove_and_separate(remover);
}

struct error *note_remove(struct note *out, struct arena *arena, const struct note *note,
                          const struct claim *claim)
{
    if (claim->form == CLAIM_DESCRIPTION)
        return note_set_description(out, arena, note, NULL);
    if (claim->form == CLAIM_TREE_ENTRY && has_entries(note, claim))
        return error_new(ERROR_INPUT,
                         "the tree lists entries within %s; retract those first, or supersede it "
                         "with the folder's new name",
                         claim->code.code);

    struct remover remover = {arena, note, claim, line_start(note->text, claim->start),
                              .end = end_of_lines(note, claim)};

    if (!remove_lines(&remover))
        return error_new(ERROR_INPUT, "removing the claim would change the claims around it");
    *out = remover.result;
    return NULL;
}
