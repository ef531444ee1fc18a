#include "base/buffer.h"

#include "base/text.h"

#include <assert.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

AVX2 static inline __m256i places_of(const char *at, __m256i byte)
{
    return _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)at), byte);
}

/* Returns an offset before which `part` does not start, and at which it most often does. It tests
 * 32 places at once for the part's first, middle and last byte, and gives up where that keeps
 * misleading. On source code this is several times as fast as memmem. */
AVX2 static size_t skip_towards(struct span span, struct span part)
{
    enum { FREE_TRIES = 8, PLACES = sizeof(__m256i) };
    size_t at = 0, tries = 0, middle = part.length / 2, last = part.length - 1;
    __m256i first_byte = _mm256_set1_epi8(part.data[0]),
            last_byte = _mm256_set1_epi8(part.data[last]),
            middle_byte = _mm256_set1_epi8(part.data[middle]);

    for (; at + last + PLACES <= span.length; at += PLACES) {
        const char *here = span.data + at;
        unsigned likely = (unsigned)_mm256_movemask_epi8(places_of(here, first_byte) &
                                                         places_of(here + middle, middle_byte) &
                                                         places_of(here + last, last_byte));

        for (; likely; likely &= likely - 1) {
            size_t place = at + (size_t)__builtin_ctz(likely);

            if (memcmp(span.data + place, part.data, part.length) == 0 ||
                ++tries > FREE_TRIES + at / part.length)
                return place;
        }
    }
    return at;
}
#endif

const char *span_find(struct span span, struct span part)
{
    if (!part.length || span.length < part.length)
        return part.length ? NULL : span.data;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        span = span_slice(span, skip_towards(span, part), span.length);
    if (span.length >= part.length && memcmp(span.data, part.data, part.length) == 0)
        return span.data;
#endif
    return memmem(span.data, span.length, part.data, part.length);
}

bool span_contains(struct span span, const char *part)
{
    return span_find(span, span_of(part));
}

size_t span_indent(struct span span)
{
    size_t indent = 0;

    while (indent < span.length && is_blank(span.data[indent]))
        indent++;
    return indent;
}

struct span span_trim(struct span span)
{
    while (span.length && is_space(span.data[0])) {
        span.data++;
        span.length--;
    }
    while (span.length && is_space(span.data[span.length - 1]))
        span.length--;
    return span;
}

bool span_equal(struct span a, struct span b)
{
    if (!a.data || !b.data)
        return a.data == b.data;
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

char *span_copy(struct arena *arena, struct span span)
{
    return arena_strndup(arena, span.data, span.length);
}

/* A piece at a time, so that a text with only one of the two endings is not searched to its end for
 * each line. */
static size_t line_length(struct span text)
{
    enum { PIECE = 256 };

    for (size_t at = 0; at < text.length; at += PIECE) {
        const char *piece = text.data + at;
        size_t length = text.length - at < PIECE ? text.length - at : PIECE;
        const char *feed = memchr(piece, '\n', length);
        const char *carriage = memchr(piece, '\r', feed ? (size_t)(feed - piece) : length);

        if (carriage || feed)
            return (size_t)((carriage ? carriage : feed) - text.data);
    }
    return text.length;
}

bool span_next_line(struct span *line, struct span *rest)
{
    size_t end = line_length(*rest);

    if (!rest->length)
        return false;
    *line = span_slice(*rest, 0, end);
    if (end + 1 < rest->length && rest->data[end] == '\r' && rest->data[end + 1] == '\n')
        end++;
    *rest = span_slice(*rest, end < rest->length ? end + 1 : end, rest->length);
    return true;
}

struct buffer buffer_new(struct arena *arena)
{
    enum { FIRST_CAPACITY = 64 };

    return (struct buffer){arena, arena_alloc(arena, FIRST_CAPACITY), 0, FIRST_CAPACITY};
}

struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer->data, buffer->length};
}

void buffer_add(struct buffer *buffer, const char *bytes, size_t length)
{
    size_t needed = buffer->length + length + 1;

    if (needed > buffer->capacity) {
        size_t capacity = needed > buffer->capacity * 2 ? needed : buffer->capacity * 2;

        buffer->data = arena_enlarge(buffer->arena, buffer->data, buffer->capacity, capacity);
        buffer->capacity = capacity;
    }
    if (length)
        memcpy(buffer->data + buffer->length, bytes, length);
    buffer_truncate(buffer, buffer->length + length);
}

void buffer_add_span(struct buffer *buffer, struct span span)
{
    buffer_add(buffer, span.data, span.length);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add_span(buffer, span_of(text));
}

void buffer_add_char(struct buffer *buffer, char byte)
{
    buffer_add(buffer, &byte, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buffer_add_text(buffer, arena_vprintf(buffer->arena, format, arguments));
    va_end(arguments);
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    assert(length < buffer->capacity);
    buffer->length = length;
    buffer->data[length] = '\0';
}
