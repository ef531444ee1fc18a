/* Byte strings: a borrowed span, and a growable buffer that is always terminated. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <string.h>

struct span {
    const char *data;
    size_t length;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, text ? strlen(text) : 0};
}

static inline struct span span_slice(struct span span, size_t start, size_t end)
{
    return (struct span){start ? span.data + start : span.data, end - start};
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    return span.data && span.length >= strlen(prefix) &&
           memcmp(span.data, prefix, strlen(prefix)) == 0;
}

/* Returns where `part` first stands in the span, or NULL. */
const char *span_find(struct span span, struct span part);
bool span_contains(struct span span, const char *part);
/* How many spaces and tabs it starts with. */
size_t span_indent(struct span span);
/* Without the white space at either end. */
struct span span_trim(struct span span);
/* Two spans without data are equal, and differ from an empty one. */
bool span_equal(struct span a, struct span b);

char *span_copy(struct arena *arena, struct span span);
/* Takes the next line off `rest`, without its LF, CRLF or CR. False at the end. */
bool span_next_line(struct span *line, struct span *rest);

struct buffer {
    struct arena *arena;
    char *data; /* never NULL */
    size_t length, capacity;
};

struct buffer buffer_new(struct arena *arena);
struct span buffer_span(const struct buffer *buffer);
void buffer_add(struct buffer *buffer, const char *bytes, size_t length);
void buffer_add_span(struct buffer *buffer, struct span span);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_truncate(struct buffer *buffer, size_t length);
