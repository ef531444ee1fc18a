/* Putting other words in the place of one claim. */
#include "note/edit.h"

#include "note/code_block.h"
#include "note/compare.h"
#include "note/inline.h"
#include "note/shape.h"
#include "note/splice.h"

/* How new words are set off from the lines next to them, where they would run together. */
enum separation { SEPARATE_NOTHING, SEPARATE_BY_HARD_BREAKS, SEPARATE_BY_BLANK_LINES };

/* Where the claim's own words end. A block that format 1 stamped has its properties within it. */
static size_t end_of_own_words(const struct note *note, const struct claim *claim)
{
    size_t end = claim->end;

    while (claim_is_prose(claim) && line_start(note->text, end) > claim->start) {
        size_t start = line_start(note->text, end);

        if (!shape_is_property(span_trim(span_slice(note->text, start, end))))
            break;
        for (end = start; end > claim->start && is_space(note->text.data[end - 1]);)
            end--;
    }
    return end;
}

/* The words and both kinds of stamp go. What another tool put between them stays. */
static struct splices in_place_of(struct arena *arena, const struct note *note,
                                  const struct claim *claim, const char *spelling)
{
    const char *text = note->text.data;
    struct splices splices = {0};

    ARRAY_PUSH(arena, &splices,
               (struct splice){claim->start, end_of_own_words(note, claim), spelling});
    if (claim->stamp.yaml.data && claim->stamp_end > claim->end) {
        size_t start = claim->stamp_start;

        while (start > claim->end &&
               (is_space(text[start - 1]) || (text[start - 1] == '>' && text[start - 2] != '-')))
            start--;
        ARRAY_PUSH(arena, &splices, (struct splice){start, claim->stamp_end, ""});
    }
    if (claim->typed.keys)
        ARRAY_PUSH(arena, &splices, (struct splice){claim->typed.start, claim->typed.end, ""});
    return splices;
}

static size_t end_of_line(struct span text, size_t offset)
{
    while (offset < text.length && text.data[offset] != '\n' && text.data[offset] != '\r')
        offset++;
    return offset;
}

static void separate(struct splices *splices, struct arena *arena, const struct note *note,
                     const struct claim *claim, enum separation separation)
{
    size_t start = line_start(note->text, claim->start);
    size_t end =
        end_of_line(note->text, claim->stamp_end > claim->end ? claim->stamp_end : claim->end);
    struct buffer gap = buffer_new(arena);

    if (separation == SEPARATE_NOTHING)
        return;
    buffer_add_text(&gap, separation == SEPARATE_BY_HARD_BREAKS ? "  " : note->newline);
    for (size_t at = start; separation == SEPARATE_BY_BLANK_LINES && at < claim->start; at++)
        if (note->text.data[at] == '>')
            buffer_add_char(&gap, '>');
    if (start > note->body_start && !claim_is_item(claim)) {
        size_t above = end_of_line(note->text, line_start(note->text, start - 1));

        if (!line_is_empty(note->text, start - 1))
            ARRAY_PUSH(arena, splices, (struct splice){above, above, gap.data});
    }
    if (!line_is_empty(note->text, line_after(note->text, end)))
        ARRAY_PUSH(arena, splices, (struct splice){end, end, gap.data});
}

static struct note with_spelling(struct arena *arena, const struct note *note,
                                 const struct claim *claim, const char *spelling,
                                 enum separation separation)
{
    struct splices splices = in_place_of(arena, note, claim, spelling);

    separate(&splices, arena, note, claim, separation);
    return note_reread(arena, note, splice_all(arena, note->text, &splices));
}

/* Where each byte of the folded text stands in its source, and lastly where it ends. NULL if more
 * than white space differs. */
static size_t *offsets_in_source(struct arena *arena, const char *text, struct span source)
{
    size_t length = strlen(text), at = 0;
    size_t *offsets = arena_array(arena, length + 1, sizeof *offsets);

    for (size_t i = 0; i < length; i++) {
        offsets[i] = at;
        if (text[i] != ' ' && (at == source.length || source.data[at++] != text[i]))
            return NULL;
        while (text[i] == ' ' && at < source.length && source.data[at] != text[i + 1] &&
               (is_space(source.data[at]) || strchr(">\\", source.data[at])))
            at++;
    }
    offsets[length] = at;
    return at == source.length ? offsets : NULL;
}

/* The claim as it is typed, with its wrapping and alignment, and only the differing part new. */
static const char *respelled(struct arena *arena, const struct note *note,
                             const struct claim *claim, const char *text)
{
    struct span source = span_slice(note->text, claim->start, claim->end);
    const size_t *offsets = offsets_in_source(arena, claim->text, source);
    size_t old = strlen(claim->text), new = strlen(text), head = 0, tail = 0;

    if (!offsets || end_of_own_words(note, claim) != claim->end)
        return text;
    while (head < old && head < new && claim->text[head] == text[head])
        head++;
    while (head + tail < old && head + tail < new &&
           claim->text[old - tail - 1] == text[new - tail - 1])
        tail++;

    struct buffer spelling = buffer_new(arena);

    buffer_add_span(&spelling, span_slice(source, 0, offsets[head]));
    buffer_add(&spelling, text + head, new - head - tail);
    buffer_add_span(&spelling, span_slice(source, offsets[old - tail], source.length));
    return spelling.data;
}

static bool reads_as(const struct note *before, const struct note *after, const struct claim *claim,
                     const char *text)
{
    size_t index = (size_t)(claim - before->claims.items);

    return note_has_same_claims(before, after, index, 1, 1) &&
           text_equal(after->claims.items[index].text, text) &&
           claim_is_prose(&after->claims.items[index]) == claim_is_prose(claim);
}

static struct error *why_not(const struct claim *claim, const char *text)
{
    if (!inline_has_prose(NULL, NULL, span_of(text)))
        return error_new(ERROR_INPUT, "the text has no words of its own, so it claims nothing");
    if (claim->form == CLAIM_TREE_ENTRY)
        return error_new(ERROR_INPUT,
                         "the claim is an entry of a directory tree, so give one name, "
                         "and after it any remark as '# remark'");
    if (claim_is_code(claim))
        return error_new(ERROR_INPUT,
                         "the claim is a line of a code block, so give the command or "
                         "KEY=value that should stand there, in a block that opens with ```sh");
    return error_new(
        ERROR_INPUT,
        "the text would not read as one claim there; is a code block or comment left open?");
}

static struct error *replace_words(struct note *out, struct arena *arena, const struct note *note,
                                   const struct claim *claim, const char *text)
{
    const char *spellings[] = {respelled(arena, note, claim, text), text,
                               inline_escape(arena, text)};
    size_t count = claim_is_code(claim) ? 2 : COUNT_OF(spellings);
    enum separation most = claim_is_code(claim) || claim->form == CLAIM_ROW
                               ? SEPARATE_NOTHING
                               : SEPARATE_BY_BLANK_LINES;

    for (enum separation separation = SEPARATE_NOTHING; separation <= most; separation++) {
        for (size_t i = 0; i < count; i++) {
            if (i && text_equal(spellings[i], spellings[i - 1]))
                continue;

            struct note edited = with_spelling(arena, note, claim, spellings[i], separation);

            if (edited.excess)
                return error_new(ERROR_INPUT, "the note would have %s", edited.excess);
            if (!reads_as(note, &edited, claim, text))
                continue;
            if (edited.claims.items[claim - note->claims.items].stamp.yaml.data)
                return error_new(ERROR_INPUT, "the claim has two stamps; remove one first");
            *out = edited;
            return NULL;
        }
    }
    return why_not(claim, text);
}

struct error *note_set_description(struct note *out, struct arena *arena, const struct note *note,
                                   const char *text)
{
    struct span old = note->stamp.yaml, yaml;
    struct yaml_change change = {.key = "description",
                                 .value = text ? json_own(arena, json_text(text)) : NULL,
                                 .newline = note->newline};
    struct error *err = yaml_edit(&yaml, arena, old, change);

    if (err)
        return err;

    size_t start = (size_t)(old.data - note->text.data);
    struct splice splice = {start, start + old.length, yaml.data};

    *out = note_reread(arena, note, splice_one(arena, note->text, splice));
    return NULL;
}

static struct error *replace_description(struct note *out, struct arena *arena,
                                         const struct note *note, const struct claim *claim,
                                         const char *text)
{
    struct note edited = with_spelling(arena, note, claim, text, SEPARATE_NOTHING);
    bool is_plain = !strpbrk(text, ":#") && strchr(text, ' ') && is_letter(*text);

    /* Words that need no quotes get none. */
    if (is_plain && reads_as(note, &edited, claim, text)) {
        *out = edited;
        return NULL;
    }

    struct error *err = note_set_description(&edited, arena, note, text);

    if (err)
        return err;
    if (!reads_as(note, &edited, claim, text))
        return why_not(claim, text);
    *out = edited;
    return NULL;
}

const char *note_words_for(struct arena *arena, const struct claim *claim, const char *text)
{
    if (claim->form == CLAIM_TREE_ENTRY)
        return text + tree_branches_length(span_of(text));
    if (claim_is_code(claim) && text_starts_with(text, "$ "))
        return text + strlen("$ ");
    if (claim->form == CLAIM_ROW && text_starts_with(text, "|") &&
        row_cell_count(span_of(text)) > row_cell_count(span_of(claim->columns)))
        return span_copy(arena, row_inner(span_of(text)));
    return text;
}

struct error *note_replace(struct note *out, struct arena *arena, const struct note *note,
                           const struct claim *claim, const char *text)
{
    text = note_words_for(arena, claim, text);
    if (claim->form == CLAIM_DESCRIPTION)
        return replace_description(out, arena, note, claim, text);
    if (claim->form == CLAIM_ROW &&
        row_cell_count(span_of(text)) > row_cell_count(span_of(claim->columns)))
        return error_new(ERROR_INPUT,
                         "the table has only the columns '%s'; write a pipe within a cell as \\|",
                         claim->columns);
    return replace_words(out, arena, note, claim, text);
}

struct error *note_replace_with_link(struct note *out, struct arena *arena, const struct note *note,
                                     const struct claim *claim, const char *link)
{
    if (!claim_is_prose(claim))
        return note_remove(out, arena, note, claim);

    struct buffer spelling = buffer_new(arena);

    buffer_add_text(&spelling, link);
    for (size_t i = 1; claim->form == CLAIM_ROW && i < row_cell_count(span_of(claim->text)); i++)
        buffer_add_text(&spelling, " |");

    struct note edited = with_spelling(arena, note, claim, spelling.data, SEPARATE_NOTHING);

    if (!note_has_same_claims(note, &edited, (size_t)(claim - note->claims.items), 1, 0))
        return error_new(ERROR_INPUT, "removing the claim would change the claims around it");
    *out = edited;
    return NULL;
}
