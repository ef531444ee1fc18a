/* Within note/: what cmark calls a paragraph, split into claims and context. */
#pragma once

#include "note/nesting.h"

/* The words that open the line which doxa puts above a tombstone. */
#define BANNER_SUPERSEDED "**Superseded**"
#define BANNER_RETRACTED "**Retracted**"

/* Renders as nothing, but keeps the blocks around it apart. */
#define EMPTY_COMMENT "<!-- -->"

/* A line's own text, without the markers of the lists and quotes around it. */
struct line {
    size_t start, end, number;
};

struct paragraph {
    ARRAY_OF(struct line);
    struct nesting *nesting; /* its lines may open and close sections */
    struct surroundings around;
    const char *warning; /* a label such as "Never:" right above its next line, or NULL */
    bool opens_item, opens_quote;
    bool is_whole_item; /* its item has no children */

    /* Reading it sets these, for the blocks below. Either may be NULL. */
    const char *opening; /* the words of its first claim, label or task */
    const char *lead_in; /* its last words, if they introduce what follows */
};

/* Some of a paragraph's lines, joined by newlines. */
struct paragraph_run {
    const struct line *lines;
    size_t count;
    struct span text;
};

struct paragraph_reader {
    struct note *note;
    struct arena *arena;
    struct paragraph *paragraph;
    struct surroundings around; /* the paragraph's, with the latest label within it */
};

static inline bool note_is_overfull(const struct note *note)
{
    return note->claims.count + note->contexts.count > NOTE_BLOCK_LIMIT;
}

static inline struct span line_text(const struct paragraph_reader *reader, const struct line *line)
{
    return span_slice(reader->note->text, line->start, line->end);
}

/* Adds the paragraph's claims and context to the note. */
void paragraph_read(struct note *note, struct arena *arena, struct paragraph *paragraph);

/* For paragraph.c and prose.c. */
struct paragraph_run paragraph_join(const struct paragraph_reader *reader, const struct line *lines,
                                    size_t count);
void paragraph_add_context(const struct paragraph_reader *reader, enum context_form form,
                           const struct line *line, struct span text);
/* Adds the claims in lines of plain prose, which may be none. */
void prose_read(struct paragraph_reader *reader, const struct line *first, const struct line *end);
/* Adds the claim in a table row's cells, if they have words. */
void prose_read_row(struct paragraph_reader *reader, const struct line *cells, const char *columns);
