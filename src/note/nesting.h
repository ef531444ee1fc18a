/* Within note/: the lists, quotes and titled sections that the reader of a note is inside. */
#pragma once

#include "note/context.h"

/* The page, a quote, a list, an item or a section, while its blocks are being read. */
struct container {
    struct surroundings around;
    const char *opening; /* an item's own words, until they have been added to `around` */
    const char *lead_in; /* what introduces its next block, or NULL */
    /* Set for a section, which markdown does not know of: the name of its tag, or its fence. */
    const char *section;
};

struct nesting {
    struct arena *arena;        /* the note's */
    struct arena *scratch;      /* holds the array */
    ARRAY_OF(struct container); /* the page first, and the innermost last */
};

struct container *nesting_innermost(const struct nesting *nesting);
/* What stands around the next block, with any lead-in, which the block uses up. */
struct surroundings nesting_take(struct nesting *nesting);

/* Enters the page, a quote, a list or an item. */
void nesting_enter(struct nesting *nesting, struct surroundings around);
/* Leaves the innermost quote, list or item, and any section that is still open within it. */
void nesting_leave(struct nesting *nesting);
/* A heading ends all sections, and replaces what stood around. */
void nesting_restart(struct nesting *nesting, struct surroundings around);

/* The title, which may be NULL, stands over every block until the section is closed. */
void nesting_open_section(struct nesting *nesting, const char *name, const char *title);
/* Does nothing if no section of that name is open. */
void nesting_close_section(struct nesting *nesting, const char *name);
/* Opens and closes the sections that the tags in a block or a line of HTML stand for. To cmark, a
 * tag right below an item is more of its words. To its author the list has ended: `ends_list`. */
void nesting_follow_html(struct nesting *nesting, const char *html, bool ends_list);
