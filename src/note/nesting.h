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
    const char *title; /* a section's, or NULL */
    bool outlasts_headings;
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
/* A heading replaces what stood around, and ends all sections but those that outlast it. */
void nesting_restart(struct nesting *nesting, struct surroundings around);

/* The title, which may be NULL, stands over every block until the section is closed. */
void nesting_open_section(struct nesting *nesting, const char *name, const char *title);
/* For the section just opened, if it is sure to end: a title that warns also stands over what
 * follows a heading within it. */
void nesting_outlast_headings(struct nesting *nesting);
/* Does nothing if no section of that name is open. */
void nesting_close_section(struct nesting *nesting, const char *name);
/* Opens and closes the sections that the tags in a block of HTML stand for. */
void nesting_follow_html(struct nesting *nesting, const char *html);
