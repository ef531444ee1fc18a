/* Within note/: what cmark calls a paragraph, split into claims and context. */
#pragma once

#include "note/note.h"

/* The words that open the line which doxa puts above a tombstone. */
#define BANNER_SUPERSEDED "**Superseded**"
#define BANNER_RETRACTED "**Retracted**"

/* A line's own text, without the markers of the lists and quotes around it. */
struct line {
    size_t start, end, number;
};

struct paragraph {
    ARRAY_OF(struct line);
    const char *headings;
    bool opens_item, opens_quote;
};

static inline bool note_is_overfull(const struct note *note)
{
    return note->claims.count + note->contexts.count > NOTE_BLOCK_LIMIT;
}

void paragraph_read(struct note *note, struct arena *arena, const struct paragraph *paragraph);
