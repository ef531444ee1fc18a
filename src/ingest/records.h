/* A file of any size as a stream of lines or of JSON objects, one in memory at a time. */
#pragma once

#include "base/error.h"
#include "ingest/turn.h"

#include <stdio.h>

struct records {
    FILE *file;
    const char *name;
    struct position at;
    char *bytes;
    size_t length, capacity;
};

struct transcript_record {
    struct span text; /* lasts until the next one is read; no data if it is past the limit */
    struct position start;
    int64_t end; /* before its line's end */
};

/* Takes over `file`, and closes it with the arena. A pipe, and UTF-16, are first copied to a
 * temporary file, in UTF-8. */
struct error *records_open(struct records **out, struct arena *arena, FILE *file, const char *name);
void records_seek(struct records *records, struct position position);
/* Up to `length` bytes from `offset`. It does not move the stream. */
struct span records_peek(struct arena *arena, struct records *records, int64_t offset,
                         size_t length);

/* Each is false at the end. */
bool records_line(struct transcript_record *out, struct records *records);
/* The next object of the array that the stream stands in. The last may be cut short. */
bool records_object(struct transcript_record *out, struct records *records);
/* Whether the end came because reading failed. */
struct error *records_error(const struct records *records);
