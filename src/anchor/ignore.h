/* The comment `<!-- doxa ignore -->`, with which a note's author silences the audit. */
#pragma once

#include "note/note.h"

struct line_range {
    size_t first, last;
};

struct ignored_lines {
    ARRAY_OF(struct line_range);
};

/* Alone on a line, the comment covers the block that follows. Anywhere else it covers its line. */
struct ignored_lines ignored_lines_of(struct arena *arena, const struct note *note);
/* Whether any line from `first` to `last` is covered. */
bool lines_are_ignored(const struct ignored_lines *ignored, size_t first, size_t last);
