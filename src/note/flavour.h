/* Within note/: blocks that CommonMark does not have. They are the sections between tags such as
 * <rules>, the admonitions and tabs of MkDocs, and Obsidian's %% comments.
 *
 * cmark is given a copy of the body in which a stand-in takes the place of each line that marks
 * one. The stand-in is an empty HTML comment, which ends the block above it and starts none below.
 * Where indented lines follow, it is a list item as well, so that they are not taken for code.
 * Lines keep their numbers, and the other lines their columns. */
#pragma once

#include "note/paragraph.h"
#include "note/tag.h"

#define STAND_IN "<!---->"

enum line_mark {
    MARK_NONE,
    MARK_TAG,        /* only a tag */
    MARK_ELEMENT,    /* words between a tag and its end */
    MARK_LAST_WORDS, /* words, then the end of a section; it has no stand-in */
    MARK_ADMONITION, /* !!! warning "Title" */
    MARK_COMMENT,    /* the first line that a comment hides whole, or of a sample dialogue */
    MARK_HIDDEN,     /* a later one */
};

struct marked_line {
    enum line_mark mark;
    struct tag tag;
    struct span words; /* of an element or a comment, or the title of an admonition */
    const char *stand_in;
    bool is_closed; /* of an opening tag: the note has its end too */
    bool is_kept;   /* it is part of a claim that is on record as cmark reads it */
};

struct flavour {
    struct arena *arena;
    struct span text;          /* the note's */
    struct line *lines;        /* of the body; a comment is cut from the line that it shares */
    size_t count;              /* of those */
    struct marked_line *marks; /* one for each */
};

/* A quick test. If it fails, the note has none of these blocks. */
bool flavour_may_apply(const struct flavour *flavour);
/* Fills `marks`. `blocks` are the note's, as cmark alone reads it. */
void flavour_mark(struct flavour *flavour, const struct prose_block *blocks, size_t count);
/* The body for cmark. */
struct span flavour_markdown(const struct flavour *flavour, struct arena *arena);
/* The text of a block of code or HTML that starts at that line, with no stand-ins left in it. */
struct span flavour_restore(const struct flavour *flavour, struct span literal, size_t index);

/* For flavour.c: marks the comments, once all else is marked. */
void hidden_mark(struct flavour *flavour);

static inline struct span flavour_line(const struct flavour *flavour, size_t index)
{
    return span_slice(flavour->text, flavour->lines[index].start, flavour->lines[index].end);
}

/* The length of the indent and the marks of quotes that a line starts with. */
static inline size_t margin_length(struct span line)
{
    size_t length = 0;

    while (length < line.length && (is_blank(line.data[length]) || line.data[length] == '>'))
        length++;
    return length;
}
