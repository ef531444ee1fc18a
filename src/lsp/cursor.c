#include "lsp/cursor.h"

#include "note/inline.h"
#include "note/splice.h"

#include <strings.h>

enum { LONGEST_COMMENT = 4096, DEEPEST = 8 };

static bool is_word(char c)
{
    return is_alphanumeric(c) || c == '_' || c == '-' || c == '/' || (unsigned char)c >= 0x80;
}

static bool is_fence(struct span line)
{
    return span_trim(line).length == 3 &&
           (span_starts_with(line, "---") || span_starts_with(line, "..."));
}

/* Until it is closed, frontmatter ends at the first empty line after the cursor's. */
static bool find_frontmatter(struct span *out, struct span text, size_t offset)
{
    struct span line = {0}, rest = text;
    const char *cursor = text.data + offset, *gap = NULL;

    while (span_next_line(&line, &rest) && !span_trim(line).length)
        continue;
    if (!is_fence(line) || line.data[0] != '-' || cursor < rest.data ||
        cursor == line.data + line.length)
        return false;
    for (*out = rest; span_next_line(&line, &rest);) {
        if (is_fence(line)) {
            out->length = (size_t)(line.data - out->data);
            return cursor < line.data;
        }
        if (!gap && !line.length && line.data != cursor)
            gap = line.data;
    }
    if (gap)
        out->length = (size_t)(gap - out->data);
    return cursor <= out->data + out->length;
}

/* From its `{` to its end, or to the end of the cursor's line if it has none. */
static bool find_comment(struct span *out, struct span text, size_t offset)
{
    for (size_t at = offset; at-- && offset - at < LONGEST_COMMENT;) {
        struct span rest = span_slice(text, at, offset);

        if (span_starts_with(rest, "-->"))
            return false;
        if (!span_starts_with(rest, "<!--"))
            continue;

        const char *brace = memchr(rest.data, '{', rest.length);

        if (!brace || !inline_opens_stamp(rest))
            return false;
        *out = span_slice(text, (size_t)(brace - text.data), line_after(text, offset));
        return true;
    }
    return false;
}

/* The key of the nearest line above that is indented less. Keys under `metadata` are at the top. */
static const char *block_parent(struct arena *arena, struct span above, size_t indent)
{
    struct span line, parent = span_of("");

    while (span_next_line(&line, &above))
        if (span_trim(line).length && span_indent(line) < indent)
            parent = span_trim(line);

    const char *key = text_lower(arena, span_copy(arena, parent));

    if (!indent || text_equal(key, "metadata:"))
        return NULL;
    return arena_strndup(arena, key, strcspn(key, ":"));
}

struct cursor_scanner {
    const char *parents[DEEPEST];
    size_t depth;
    const char *key;
    size_t item_start;
};

static size_t after_quoted(struct span typed, size_t at)
{
    char quote = typed.data[at];

    for (at++; at < typed.length && typed.data[at] != quote; at++)
        at += quote == '"' && typed.data[at] == '\\';
    return at + 1;
}

/* Follows flow YAML up to the cursor. False if that lies within quotes, or too deep. */
static bool scan(struct cursor_scanner *scanner, struct arena *arena, struct span typed)
{
    for (size_t at = 0; at < typed.length; at++) {
        char c = typed.data[at];
        struct span item = {0};

        if (!strchr("\"'{}[],:", c))
            continue;
        item = span_trim(span_slice(typed, scanner->item_start, at));
        if (c == '"' || c == '\'') {
            if (!item.length && (at = after_quoted(typed, at) - 1) >= typed.length)
                return false;
            continue;
        }
        if ((c == ':' && scanner->key) || (c != ':' && c != '{' && !scanner->depth))
            continue;
        if (c == '{' || c == '[') {
            if (++scanner->depth == DEEPEST)
                return false;
            scanner->parents[scanner->depth] = scanner->key;
        }
        scanner->depth -= c == '}' || c == ']';
        scanner->key = c == ':'               ? text_lower(arena, span_copy(arena, item))
                       : c == '}' || c == ']' ? ""
                                              : NULL;
        scanner->item_start = at + 1;
    }
    return true;
}

bool stamp_cursor_find(struct stamp_cursor *out, struct arena *arena, struct span text,
                       size_t offset)
{
    struct cursor_scanner scanner = {0};
    size_t from = line_start(text, offset);

    *out = (struct stamp_cursor){.start = offset, .end = offset};
    if (find_frontmatter(&out->stamp, text, offset)) {
        scanner.parents[0] =
            block_parent(arena, span_slice(text, (size_t)(out->stamp.data - text.data), from),
                         span_indent(span_slice(text, from, offset)));
    } else if (find_comment(&out->stamp, text, offset)) {
        out->form = STAMP_COMMENT;
        from = (size_t)(out->stamp.data - text.data);
    } else {
        return false;
    }
    if (!scan(&scanner, arena, span_slice(text, from, offset)))
        return false;
    while (out->start > from && is_word(text.data[out->start - 1]))
        out->start--;
    while (out->end < text.length && is_word(text.data[out->end]) &&
           !span_starts_with(span_slice(text, out->end, text.length), "-->"))
        out->end++;
    out->parent = scanner.parents[scanner.depth];
    out->key = scanner.key;
    out->has_colon = out->end < text.length && text.data[out->end] == ':';
    /* Only the first word of a key or a value can be completed. */
    return from + scanner.item_start <= out->start &&
           !span_trim(span_slice(text, from + scanner.item_start, out->start)).length;
}

size_t stamp_key_offset(struct span stamp, const char *key)
{
    size_t length = strlen(key);

    for (size_t at = 0; at + length < stamp.length; at++)
        if (stamp.data[at + length] == ':' && strncasecmp(stamp.data + at, key, length) == 0 &&
            (!at || !is_word(stamp.data[at - 1])))
            return at;
    return SIZE_MAX;
}
