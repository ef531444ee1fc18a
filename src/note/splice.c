#include "note/splice.h"

#include <assert.h>

static int by_start(const void *a, const void *b)
{
    const struct splice *first = a, *second = b;

    if (first->start != second->start)
        return COMPARE(first->start, second->start);
    return COMPARE(first->end, second->end);
}

struct span splice_all(struct arena *arena, struct span text, struct splices *splices)
{
    struct buffer result = buffer_new(arena);
    size_t copied = 0;

    ARRAY_SORT(splices, by_start);
    ARRAY_EACH (splice, splices) {
        assert(copied <= splice->start && splice->start <= splice->end &&
               splice->end <= text.length);
        buffer_add_span(&result, span_slice(text, copied, splice->start));
        buffer_add_text(&result, splice->text);
        copied = splice->end;
    }
    buffer_add_span(&result, span_slice(text, copied, text.length));
    return buffer_span(&result);
}

struct span splice_one(struct arena *arena, struct span text, struct splice splice)
{
    return splice_all(arena, text, &(struct splices){&splice, 1, 1});
}

size_t line_start(struct span text, size_t offset)
{
    if (offset && offset < text.length && text.data[offset] == '\n' &&
        text.data[offset - 1] == '\r')
        offset--;
    while (offset && text.data[offset - 1] != '\n' && text.data[offset - 1] != '\r')
        offset--;
    return offset;
}

size_t line_after(struct span text, size_t offset)
{
    struct span line, rest = span_slice(text, offset, text.length);

    span_next_line(&line, &rest);
    return text.length - rest.length;
}

bool line_is_empty(struct span text, size_t offset)
{
    size_t end = line_after(text, offset);

    for (size_t at = line_start(text, offset); at < end && offset < text.length; at++)
        if (!strchr(" \t\r\n>", text.data[at]))
            return false;
    return true;
}

size_t line_number(struct span text, size_t offset)
{
    size_t number = 1, start = line_start(text, offset);

    for (size_t at = 0; at < start; at = line_after(text, at))
        number++;
    return number;
}

const char *line_ending(struct span text)
{
    size_t end = line_after(text, 0);

    if (end >= 2 && text.data[end - 2] == '\r')
        return "\r\n";
    return end && text.data[end - 1] == '\r' ? "\r" : "\n";
}
