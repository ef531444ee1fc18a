/* Which lines of a paragraph make one claim, and which make none. */
#include "note/paragraph.h"

#include "note/inline.h"
#include "note/shape.h"
#include "note/splice.h"
#include "note/typed_stamp.h"

/* Lines that are read as one piece. */
struct prose_unit {
    struct paragraph_run run;
    size_t words_end; /* in `run.text`, before the comments and the block id */
    const char *words;
};

struct prose_units {
    ARRAY_OF(struct prose_unit);
};

static size_t offset_in_note(const struct paragraph_run *run, size_t offset)
{
    const struct line *line = run->lines;

    for (; offset > line->end - line->start; line++)
        offset -= line->end - line->start + 1;
    return line->start + offset;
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

/* The text, folded, without any stamp that more words were typed after. */
static char *words_of(struct arena *arena, struct span text)
{
    size_t copied = 0, start, stop;

    if (!inline_find_stamp(&start, &stop, text, 0))
        return inline_unescape(text_fold(arena, text));

    struct buffer own = buffer_new(arena);

    for (; inline_find_stamp(&start, &stop, text, copied); copied = stop)
        buffer_add_span(&own, span_slice(text, copied, start));
    buffer_add_span(&own, span_slice(text, copied, text.length));
    return inline_unescape(text_fold(arena, buffer_span(&own)));
}

static struct prose_unit unit_of(const struct paragraph_reader *reader, const struct line *first,
                                 const struct line *end)
{
    struct paragraph_run run = paragraph_join(reader, first, (size_t)(end - first));
    size_t words_end = end_of_words(run.text);

    return (struct prose_unit){run, words_end,
                               words_of(reader->arena, span_slice(run.text, 0, words_end))};
}

/* The unit as a claim, with its stamp. */
static struct claim claim_of(const struct paragraph_reader *reader, const struct prose_unit *unit,
                             enum claim_form form)
{
    struct arena *arena = reader->arena;
    const struct paragraph_run *run = &unit->run;
    struct claim claim = claim_within(reader->around, form);
    size_t start, end;

    claim.text = unit->words;
    claim.text_hash = text_hash_of(arena, unit->words);
    claim.line = run->lines->number;
    claim.end_line = run->lines[run->count - 1].number;
    claim.start = run->lines->start;
    claim.end = offset_in_note(run, unit->words_end);
    if (!inline_find_stamp(&start, &end, run->text, 0)) {
        claim.stamp_start = claim.stamp_end =
            offset_in_note(run, inline_before_block_id(run->text));
        return claim;
    }

    struct span comment =
        span_trim(span_slice(run->text, start + strlen("<!--"), end - strlen("-->")));
    char *yaml = span_copy(arena, span_trim(span_slice(comment, strlen("doxa"), comment.length)));

    for (char *at = yaml; (at = strchr(at, '\n'));)
        *at = ' ';
    claim.stamp_start = offset_in_note(run, start);
    claim.stamp_end = offset_in_note(run, end);
    claim.stamp = stamp_read(NULL, arena, span_of(yaml), STAMP_COMMENT, claim.line);

    const char *stamped = json_get_text(claim.stamp.keys, STAMP_TEXT_HASH);

    if (stamped && text_equal(stamped, text_hash_as_typed(arena, claim.text)))
        json_set_text(claim.stamp.keys, STAMP_TEXT_HASH, claim.text_hash);
    return claim;
}

static bool has_stamp(const struct prose_unit *unit)
{
    size_t start, end;

    return inline_find_stamp(&start, &end, unit->run.text, 0);
}

static bool is_task(struct span text)
{
    return text.length >= 3 && text.data[0] == '[' && text.data[2] == ']' &&
           (text.length == 3 || is_space(text.data[3]));
}

/* Whether it says something in words: it is no task, bare link or hidden comment. */
static bool has_words(const struct prose_unit *unit, enum claim_form form)
{
    if (span_starts_with(unit->run.text, "\\"))
        return true;
    if (text_starts_with(unit->words, "%%") && text_ends_with(unit->words, "%%"))
        return false;
    if (form == CLAIM_ITEM && is_task(unit->run.text))
        return false;
    return inline_has_prose(NULL, NULL, span_of(unit->words));
}

static enum claim_form form_of(const struct paragraph_reader *reader, const struct prose_unit *unit)
{
    const struct paragraph *paragraph = reader->paragraph;

    return paragraph->opens_item && unit->run.lines == paragraph->items ? CLAIM_ITEM
                                                                        : CLAIM_PARAGRAPH;
}

/* A stamp or an escape makes a claim of what would be a label. */
static bool is_label(const struct paragraph_reader *reader, const struct prose_unit *unit)
{
    struct span text = span_slice(unit->run.text, 0, unit->words_end);
    bool is_item = form_of(reader, unit) == CLAIM_ITEM;
    bool is_whole_item =
        is_item && reader->paragraph->is_whole_item && unit->run.count == reader->paragraph->count;

    if (span_starts_with(text, "\\") || memmem(text.data, text.length, "\\:", 2) || has_stamp(unit))
        return false;
    return shape_is_label(unit->words, is_whole_item) ||
           (is_item && shape_is_outline_item(unit->words, reader->around.headings));
}

/* The note that an item such as "[Deploys](deploy.md): on Tuesdays" stands for, or NULL. */
static const char *indexed_note(struct arena *arena, const char *words)
{
    struct span target = {0};

    words += strspn(words, "*");
    if (*words != '[')
        return NULL;
    inline_piece_length(&target, span_of(words));

    const char *path = span_copy(arena, target);

    return text_ends_with(path, ".md") && !strstr(path, "://") ? path : NULL;
}

static void add_claim(struct paragraph_reader *reader, struct claim claim)
{
    if (claim.form == CLAIM_ITEM && (claim.target = indexed_note(reader->arena, claim.text)))
        claim.form = CLAIM_INDEX_LINE;
    ARRAY_PUSH(reader->arena, &reader->note->claims, claim);
    reader->note->prose_count++;
}

/* Notes what the unit means for the lines and blocks below it. */
static void pass_on(struct paragraph_reader *reader, const struct prose_unit *unit, bool as_label)
{
    struct paragraph *paragraph = reader->paragraph;

    if (unit->run.lines == paragraph->items)
        paragraph->opening = unit->words;
    paragraph->lead_in = as_label || shape_introduces(unit->words) ? unit->words : NULL;
    /* "In production:" right below "Never:" narrows it, and does not end it. */
    if (as_label && paragraph->warning && !shape_is_approving_label(unit->words) &&
        !shape_is_warning_label(unit->words))
        paragraph->lead_in = arena_printf(reader->arena, "%s %s", paragraph->warning, unit->words);
    if (as_label)
        reader->around =
            surroundings_with_lead_in(reader->arena, paragraph->around, paragraph->lead_in);
    paragraph->warning = as_label && shape_is_warning_label(unit->words) ? unit->words : NULL;
}

static void add_unit(struct paragraph_reader *reader, const struct prose_unit *unit)
{
    enum claim_form form = form_of(reader, unit);
    bool is_prose = has_words(unit, form), as_label = is_prose && is_label(reader, unit);

    if (is_prose && !as_label)
        add_claim(reader, claim_of(reader, unit, form));
    else
        paragraph_add_context(reader, as_label ? CONTEXT_LABEL : CONTEXT_OTHER, unit->run.lines,
                              span_of(unit->words));
    if (is_prose || is_task(unit->run.text) || text_starts_with(unit->words, "[["))
        pass_on(reader, unit, as_label);
    else
        reader->paragraph->warning = NULL;
}

/* Whether a comment is open at the end of the text, given whether one was at its start. */
static bool ends_in_comment(struct span text, bool is_open)
{
    for (size_t at = 0; at < text.length; at++)
        if (span_starts_with(span_slice(text, at, text.length), is_open ? "-->" : "<!--"))
            is_open = !is_open;
    return is_open;
}

/* Each line alone, except that a comment which was wrapped stays with the line that it began on. */
static struct prose_units single_lines(const struct paragraph_reader *reader,
                                       const struct line *line, const struct line *end)
{
    struct prose_units units = {0};

    while (line < end) {
        const struct line *next = line + 1;
        bool is_open = ends_in_comment(line_text(reader, line), false);

        for (; next < end && (is_open || span_starts_with(line_text(reader, next), "<!--")); next++)
            is_open = ends_in_comment(line_text(reader, next), is_open);
        ARRAY_PUSH(reader->arena, &units, unit_of(reader, line, next));
        line = next;
    }
    return units;
}

static bool is_stamped_alone(const struct paragraph_reader *reader, const struct prose_unit *unit)
{
    if (!has_stamp(unit))
        return false;

    struct claim claim = claim_of(reader, unit, CLAIM_PARAGRAPH);

    return text_equal(json_get_text(claim.stamp.keys, STAMP_TEXT_HASH), claim.text_hash);
}

static enum line_break break_above(const struct paragraph_reader *reader,
                                   const struct prose_unit *below)
{
    const struct prose_unit *above = below - 1;
    struct span text = reader->note->text;
    size_t end = above->run.lines[above->run.count - 1].end;
    bool is_hard = span_starts_with(span_slice(text, end, text.length), "  ") ||
                   text_ends_with(above->words, "<br>");

    if (is_stamped_alone(reader, above) || is_stamped_alone(reader, below))
        return BREAK_CERTAIN;
    return shape_break_between(above->words, below->words, is_hard);
}

/* Adds lines between two certain breaks: each alone if no line goes on from the one above. */
static void add_stretch(struct paragraph_reader *reader, const struct prose_unit *block,
                        struct prose_units lines, bool each_stands_alone)
{
    const struct paragraph_run *last = &lines.items[lines.count - 1].run;
    size_t count = each_stands_alone ? lines.count : 1;

    for (size_t i = 0; i < count && !note_is_overfull(reader->note); i++) {
        const struct paragraph_run *run = &lines.items[i].run;
        const struct line *end =
            each_stands_alone ? run->lines + run->count : last->lines + last->count;
        bool is_block = (size_t)(end - run->lines) == block->run.count;
        struct prose_unit unit = is_block ? *block : unit_of(reader, run->lines, end);

        add_unit(reader, &unit);
    }
}

/* Splits some of the block's lines. */
static void add_lines(struct paragraph_reader *reader, const struct prose_unit *block,
                      const struct line *first, const struct line *end)
{
    if (first == end)
        return;
    if (block->run.count == 1) {
        add_unit(reader, block);
        return;
    }

    struct paragraph_reader weigher = {reader->note, arena_new(), reader->paragraph,
                                       reader->around};
    struct prose_units lines = single_lines(&weigher, first, end);
    bool each_stands_alone = true;
    size_t start = 0;

    for (size_t next = 1; next <= lines.count; next++) {
        enum line_break found =
            next < lines.count ? break_above(&weigher, &lines.items[next]) : BREAK_CERTAIN;

        each_stands_alone &= found != BREAK_NONE;
        if (found == BREAK_CERTAIN) {
            add_stretch(reader, block, (struct prose_units){lines.items + start, next - start, 0},
                        each_stands_alone);
            each_stands_alone = true;
            start = next;
        }
    }
    arena_free(weigher.arena);
}

/* The claim that ends just above the line, or one blank line above, and has no typed stamp yet. */
static struct claim *claim_above(const struct note *note, const struct line *line)
{
    struct claim *last = note->claims.count ? &note->claims.items[note->claims.count - 1] : NULL;

    if (!last || !claim_is_prose(last) || last->form == CLAIM_ROW || last->typed.keys)
        return NULL;

    struct span between = span_slice(note->text, line_after(note->text, last->stamp_end),
                                     line_start(note->text, line->start));

    if (last->end_line + 1 == line->number)
        return last;
    return last->end_line + 2 == line->number && !span_trim(between).length ? last : NULL;
}

static bool is_in_typed_stamp(const struct note *note, const struct line *line)
{
    return note->claims.count && line->start < note->claims.items[note->claims.count - 1].typed.end;
}

static void take_typed_stamp(struct claim *claim, struct arena *arena, struct typed_stamp typed)
{
    claim->typed = typed;
    if (!claim->stamp.keys)
        claim->stamp.keys = json_new_object(arena);
    json_object_update(claim->stamp.keys, typed.keys);
}

/* Sets aside the lines that only belong to a claim, and splits those between them. */
static void add_run(struct paragraph_reader *reader, const struct prose_unit *block)
{
    const struct line *first = block->run.lines, *end = first + block->run.count;
    struct note *note = reader->note;

    for (const struct line *line = first; line < end; line++) {
        struct typed_stamp typed;

        if (is_in_typed_stamp(note, line)) {
            first = line + 1;
        } else if (shape_is_property(line_text(reader, line))) {
            add_lines(reader, block, first, line);
            paragraph_add_context(reader, CONTEXT_LABEL, line, line_text(reader, line));
            first = line + 1;
        } else if (typed_stamp_read(&typed, reader->arena, note->text, line->start)) {
            add_lines(reader, block, first, line);

            struct claim *claim = claim_above(note, line);

            if (claim)
                take_typed_stamp(claim, reader->arena, typed);
            first = claim ? line + 1 : line;
        }
    }
    add_lines(reader, block, first, end);
}

/* Whether something is on record about all of the block's words together. A stamp that names no
 * words was typed by hand, for the paragraph that it ends. */
static bool is_kept_whole(const struct paragraph_reader *reader, const struct prose_unit *block)
{
    const struct note *note = reader->note;
    const char *in_header = json_get_text(note->stamp.keys, STAMP_TEXT_HASH);

    if (!in_header && !note->kept && !has_stamp(block))
        return false;

    struct claim claim = claim_of(reader, block, CLAIM_PARAGRAPH);
    const char *in_comment = json_get_text(claim.stamp.keys, STAMP_TEXT_HASH);

    if (text_equal(in_comment, claim.text_hash) || text_equal(in_header, claim.text_hash))
        return true;
    if (claim.stamp.keys && !in_comment && claim.stamp_start >= claim.end)
        return true;
    if (in_header && text_equal(in_header, text_hash_as_typed(reader->arena, claim.text)))
        return true;
    return note->kept && map_get(note->kept, claim.text_hash);
}

static void add_block(struct paragraph_reader *reader, const struct prose_unit *block,
                      size_t before, bool is_kept)
{
    struct note *note = reader->note;
    bool is_one_claim = note->prose_count == before + 1 &&
                        text_equal(note->claims.items[note->claims.count - 1].text, block->words);

    ARRAY_PUSH(reader->arena, &note->prose_blocks,
               (struct prose_block){block->words, note->prose_count, is_one_claim, is_kept,
                                    block->run.lines->number,
                                    block->run.lines[block->run.count - 1].number});
}

void prose_read(struct paragraph_reader *reader, const struct line *first, const struct line *end)
{
    if (first >= end)
        return;

    struct note *note = reader->note;
    struct prose_unit block = unit_of(reader, first, end);
    enum claim_form form = form_of(reader, &block);
    bool is_prose = has_words(&block, form);
    size_t before = note->prose_count;

    inline_has_prose(&note->links, reader->arena, span_of(block.words));
    if (!is_prose) {
        add_unit(reader, &block);
        return;
    }

    bool is_kept = is_kept_whole(reader, &block);

    if (is_kept) {
        add_claim(reader, claim_of(reader, &block, form));
        pass_on(reader, &block, false);
    } else {
        add_run(reader, &block);
    }
    add_block(reader, &block, before, is_kept);
}

void prose_read_row(struct paragraph_reader *reader, const struct line *cells, const char *columns)
{
    struct prose_unit row = unit_of(reader, cells, cells + 1);

    inline_has_prose(&reader->note->links, reader->arena, span_of(row.words));
    if (!has_words(&row, CLAIM_ROW)) {
        paragraph_add_context(reader, CONTEXT_OTHER, cells, span_of(row.words));
        return;
    }

    struct claim claim = claim_of(reader, &row, CLAIM_ROW);

    claim.columns = columns;
    add_claim(reader, claim);
    add_block(reader, &row, reader->note->prose_count - 1, false);
}
