/* The links in a note's body, with where they stand. */
#pragma once

#include "note/note.h"

/* Offsets are bytes into `note.text`. */
struct note_link {
    size_t start, end;
    size_t target_start, target_end; /* with any `#heading`, and without a label or a title */
    const char *target;              /* decoded, and without the heading */
    bool is_wikilink;
};

struct note_links {
    ARRAY_OF(struct note_link);
};

/* Markdown links, their definitions and wikilinks that could mean a note, outside code and
 * comments. */
struct note_links note_find_links(struct arena *arena, const struct note *note);
/* What is not `%` and two hexadecimal digits stays as it is. */
char *percent_decode(struct arena *arena, struct span text);
