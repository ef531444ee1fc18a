/* Replacing ranges of bytes, and finding the lines around an offset. */
#pragma once

#include "base/buffer.h"

struct splice {
    size_t start, end;
    const char *text;
};

struct splices {
    ARRAY_OF(struct splice);
};

struct span splice_one(struct arena *arena, struct span text, struct splice splice);
/* The ranges may come in any order, and must not overlap. */
struct span splice_all(struct arena *arena, struct span text, struct splices *splices);

size_t line_start(struct span text, size_t offset);
/* Where the next line starts, or the end of the text. */
size_t line_after(struct span text, size_t offset);
/* Whether the line that holds the offset has only white space and the marks of quotes. */
bool line_is_empty(struct span text, size_t offset);
/* From 1. */
size_t line_number(struct span text, size_t offset);
/* The ending of the first line; LF if there is none. */
const char *line_ending(struct span text);
