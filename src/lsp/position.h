/* Offsets in UTF-8 text, to the protocol's lines and characters and back. Pure. */
#pragma once

#include "base/json.h"

/* What a `character` counts. */
enum position_unit { UNIT_UTF16, UNIT_UTF8 };

struct lines {
    ARRAY_OF(size_t); /* where each starts */
    struct span text;
    enum position_unit unit;
};

/* Lines end in LF, CRLF or CR. `text` is borrowed. */
struct lines lines_of(struct arena *arena, struct span text, enum position_unit unit);

/* False unless it is a position. One past the end of its line or of the text is clamped, and one
 * within a character goes to that character's start. */
bool position_read(size_t *out, const struct lines *lines, const json_t *position);
/* The same for both ends. False too if they are the wrong way round. */
bool range_read(size_t *start, size_t *end, const struct lines *lines, const json_t *range);
/* A new reference. */
json_t *range_json(const struct lines *lines, size_t start, size_t end);
