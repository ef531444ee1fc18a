#include "note/inline.h"

#include <string.h>

/* Looking no further than this for a closing bracket keeps a page of unmatched ones linear. */
enum { LONGEST_LINK = 2048, LONGEST_CODE_FENCE = 80 };

static struct span from(struct span text, size_t at)
{
    return span_slice(text, at, text.length);
}

/* The length up to and including `close`, or 0. */
static size_t length_through(struct span text, const char *close, size_t limit)
{
    const char *found =
        memmem(text.data, text.length < limit ? text.length : limit, close, strlen(close));

    return found ? (size_t)(found - text.data) + strlen(close) : 0;
}

static size_t bracketed_length(struct span text, char open, char close)
{
    size_t depth = 0;

    if (!text.length || text.data[0] != open)
        return 0;
    for (size_t at = 0; at < text.length && at < LONGEST_LINK && depth < 8; at++) {
        if (text.data[at] == '\\')
            at++;
        else if (text.data[at] == open)
            depth++;
        else if (text.data[at] == close && --depth == 0)
            return at + 1;
    }
    return 0;
}

static size_t token_length(struct span text)
{
    size_t length = 0;

    while (length < text.length && !is_space(text.data[length]))
        length++;
    return length;
}

static size_t link_length(struct span *target, struct span text)
{
    size_t label = bracketed_length(text, '[', ']');
    size_t inline_target = bracketed_length(from(text, label), '(', ')');
    size_t reference = bracketed_length(from(text, label), '[', ']');

    if (label >= 4 && text.data[1] == '[' && text.data[label - 2] == ']' && !inline_target) {
        *target = span_slice(text, 2, label - 2);
        return label;
    }
    if (label && inline_target)
        *target = span_slice(text, label + 1, label + inline_target - 1);
    return label && inline_target + reference ? label + inline_target + reference : 0;
}

static size_t markup_length(struct span *target, struct span text, bool starts_word)
{
    char first = text.data[0], second = (char)(text.length > 1 ? text.data[1] : 0);

    if (first == '[')
        return link_length(target, text);
    if (span_starts_with(text, "<!--"))
        return length_through(text, "-->", LONGEST_LINK);
    if (first == '<' && (is_letter(second) || second == '/'))
        return length_through(text, ">", LONGEST_LINK);
    if (first == '{' && second == '{')
        return length_through(text, "}}", LONGEST_LINK);
    if (span_starts_with(text, "http://") || span_starts_with(text, "https://"))
        return token_length(text);
    /* A tag, or an agent file's `@path` import. */
    if (starts_word && ((first == '#' && is_letter(second)) ||
                        (first == '@' && memchr(text.data, '.', token_length(text)))))
        return token_length(text);
    return 0;
}

bool inline_has_prose(struct strings *targets, struct arena *arena, struct span text)
{
    bool prose = false, starts_word = true;

    while (text.length && (targets || !prose)) {
        struct span target = {0};
        size_t markup =
            prose && text.data[0] != '[' ? 0 : markup_length(&target, text, starts_word);

        starts_word = is_space(text.data[0]);
        if (target.length && targets)
            ARRAY_PUSH(arena, targets, span_copy(arena, target));
        if (markup || prose)
            text = from(text, markup ? markup : 1);
        else
            prose = code_point_is_word(text_next_code_point(&text));
    }
    return prose;
}

bool inline_is_code_at(struct span text, size_t offset)
{
    for (size_t at = 0, length; at <= offset && at < text.length; at += length) {
        struct span rest = span_slice(text, at, text.length), target;

        length = strchr("`\\", *rest.data) ? inline_piece_length(&target, rest) : 1;
        if (offset < at + length)
            return *rest.data == '`';
    }
    return false;
}

bool inline_opens_stamp(struct span text)
{
    if (!span_starts_with(text, "<!--"))
        return false;
    text = span_trim(from(text, strlen("<!--")));
    if (!span_starts_with(text, "doxa"))
        return false;
    text = span_trim(from(text, strlen("doxa")));
    return !text.length || text.data[0] == '{';
}

static size_t backticks_at(struct span text, size_t at)
{
    size_t count = 0;

    while (at + count < text.length && text.data[at + count] == '`')
        count++;
    return count;
}

static size_t after_code_span(struct span text, size_t start)
{
    size_t fence = backticks_at(text, start);

    for (size_t at = start + fence; fence <= LONGEST_CODE_FENCE && at < text.length; at++) {
        size_t run = backticks_at(text, at);

        if (run == fence)
            return at + run;
        at += run;
    }
    return start + fence;
}

size_t inline_piece_length(struct span *target, struct span text)
{
    size_t link = text.data[0] == '[' ? link_length(target, text) : 0;

    if (text.data[0] == '`')
        return after_code_span(text, 0);
    if (text.data[0] == '\\' && text.length > 1)
        return 2;
    return link ? link : 1;
}

bool inline_find_stamp(size_t *start, size_t *end, struct span text, size_t from_offset)
{
    if (!memmem(text.data, text.length, "<!--", strlen("<!--")))
        return false;
    for (size_t at = from_offset; at < text.length;) {
        if (text.data[at] == '<' && inline_opens_stamp(from(text, at))) {
            *start = at;
            *end = at + length_through(from(text, at), "-->", text.length);
            return *end > at;
        }
        at = text.data[at] == '`' ? after_code_span(text, at) : at + 1 + (text.data[at] == '\\');
    }
    return false;
}

static size_t before_spaces(struct span text, size_t end)
{
    while (end && is_space(text.data[end - 1]))
        end--;
    return end;
}

size_t inline_before_block_id(struct span text)
{
    size_t at = text.length;

    while (at && (is_alphanumeric(text.data[at - 1]) || text.data[at - 1] == '-'))
        at--;
    if (!at || at == text.length || text.data[at - 1] != '^' ||
        (at > 1 && !is_space(text.data[at - 2])))
        return text.length;
    return before_spaces(text, at - 1);
}

size_t inline_before_comments(struct span text)
{
    size_t end = inline_before_block_id(text);

    while (end >= strlen("<!---->") && span_starts_with(from(text, end - 3), "-->")) {
        size_t open = end - strlen("<!---->");

        while (open && !span_starts_with(from(text, open), "<!--"))
            open--;
        if (!span_starts_with(from(text, open), "<!--") || (open && text.data[open - 1] == '\\') ||
            length_through(from(text, open), "-->", text.length) != end - open)
            break;
        end = inline_before_block_id(span_slice(text, 0, before_spaces(text, open)));
    }
    return end;
}

/* Whether the character at `at` could open a block, a comment or a block id. */
static bool is_structural(const char *text, const char *kept_end, const char *at)
{
    if (kept_end == text)
        return is_punctuation(*at);
    /* A colon could end a label, or make a Logseq property. */
    if (*at == ':')
        return !at[1] || (at[1] == ':' && (at[2] == ' ' || !at[2]));
    if (*at == '.' || *at == ')') {
        while (kept_end > text && is_digit(kept_end[-1]))
            kept_end--;
        return kept_end == text;
    }
    if (text_starts_with(at, "%%"))
        return kept_end[-1] == ' ';
    return text_starts_with(at, "<!--") || (*at == '^' && kept_end[-1] == ' ' && !strchr(at, ' '));
}

char *inline_escape(struct arena *arena, const char *text)
{
    struct buffer escaped = buffer_new(arena);

    for (const char *at = text; *at; at++) {
        if (is_structural(text, at, at))
            buffer_add_char(&escaped, '\\');
        buffer_add_char(&escaped, *at);
    }
    return escaped.data;
}

char *inline_unescape(char *text)
{
    char *kept = text;

    for (const char *at = text; *at; at++) {
        if (*at == '\\' && is_structural(text, kept, at + 1))
            at++;
        *kept++ = *at;
    }
    *kept = '\0';
    return text;
}

char *inline_literal(struct arena *arena, const char *text)
{
    struct buffer literal = buffer_new(arena);

    for (const char *at = text_fold(arena, span_of(text)); *at; at++) {
        if (strchr("\\`*_[]<>&|~^#$", *at))
            buffer_add_char(&literal, '\\');
        buffer_add_char(&literal, *at);
    }
    return literal.data;
}

char *inline_link_target(struct arena *arena, const char *path)
{
    struct buffer target = buffer_new(arena);

    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_printf(&target,
                      *at >= 0x80 || is_alphanumeric((char)*at) || strchr("/._-", *at) ? "%c"
                                                                                       : "%%%02X",
                      *at);
    return target.data;
}

char *inline_link(struct arena *arena, const char *label, const char *path)
{
    return arena_printf(arena, "[%s](%s)", inline_literal(arena, label),
                        inline_link_target(arena, path));
}

struct span row_inner(struct span row)
{
    row = span_trim(row);
    if (span_starts_with(row, "|"))
        row = from(row, 1);
    if (row.length && row.data[row.length - 1] == '|' &&
        (row.length == 1 || row.data[row.length - 2] != '\\'))
        row.length--;
    return span_trim(row);
}

size_t row_cell_count(struct span inner)
{
    size_t count = 1;

    for (size_t at = 0; at < inner.length; at++)
        count += inner.data[at] == '|' && (!at || inner.data[at - 1] != '\\');
    return count;
}

struct strings row_cells(struct arena *arena, const char *inner)
{
    struct strings cells = {0};
    const char *start = inner;

    for (const char *at = inner;; at++) {
        if (*at && (*at != '|' || (at > inner && at[-1] == '\\')))
            continue;
        ARRAY_PUSH(arena, &cells, text_fold(arena, (struct span){start, (size_t)(at - start)}));
        if (!*at)
            return cells;
        start = at + 1;
    }
}

bool row_is_delimiter(struct span row)
{
    for (size_t at = 0; at < row.length; at++)
        if (!strchr("|:- \t", row.data[at]))
            return false;
    return memchr(row.data, '-', row.length) && memchr(row.data, '|', row.length);
}
