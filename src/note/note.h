/* A markdown note, read into claims, stamps and context. Offsets are bytes into `note.text`. */
#pragma once

#include "base/encoding.h"
#include "note/stamp.h"

enum { NOTE_SIZE_LIMIT = 16 * 1024 * 1024, NOTE_BLOCK_LIMIT = 100000 };

enum claim_form { CLAIM_PARAGRAPH, CLAIM_ITEM, CLAIM_ROW };

/* One paragraph, a list item's own paragraph, or a table row. */
struct claim {
    enum claim_form form;
    const char *text;      /* markdown, on one line, without markers, stamp or block id */
    const char *text_hash; /* the hash of `text` */
    const char *headings;  /* the headings above it, joined by " > "; "" if there are none */
    const char *columns;   /* for a row, its table's header row */
    size_t line, end_line;
    size_t start, end;             /* its text */
    size_t stamp_start, stamp_end; /* its stamp's comment, or the empty range where one would go */
    struct stamp stamp;
};

enum context_form {
    CONTEXT_ABOUT, /* title, description, aliases and tags, or frontmatter that does not parse */
    CONTEXT_HEADING,
    CONTEXT_CODE,
    CONTEXT_OTHER, /* tasks, link-only lines, HTML, formulas, table headers */
};

/* Text that can be searched but claims nothing. */
struct context {
    enum context_form form;
    const char *text; /* code keeps its lines, and `line` is the first of them */
    const char *headings;
    size_t line;
};

struct note {
    struct span text; /* UTF-8, without a BOM */
    struct encoding encoding;
    const char *newline;
    size_t body_start;
    bool has_other_header; /* TOML or the like, above which no YAML can go */
    struct stamp stamp;    /* the frontmatter */
    const char *title;     /* from the frontmatter or the first heading; may be NULL */
    struct {
        ARRAY_OF(struct claim);
    } claims;
    struct {
        ARRAY_OF(struct context);
    } contexts;
    struct strings links; /* the notes that it links to, as note_link_name gives them */
    const char *excess;   /* the limit that it is past, so that it was not read whole; or NULL */
};

/* Fails on bytes that are not text, and on a note that is past a limit. */
struct error *note_read(struct note *out, struct arena *arena, struct span bytes);
/* The same for text that is already decoded. `text` is borrowed. */
void note_parse(struct note *out, struct arena *arena, struct span text);

/* The hash of the whole note's claims. With one claim, it is that claim's. */
const char *note_text_hash(struct arena *arena, const struct note *note);
/* How many claims, from the first, `text_hash` was made for. Claims appended since are not among
 * them.
 */
size_t note_hash_extent(struct arena *arena, const struct note *note, const char *text_hash);

/* What a path, link or wikilink calls a note: its lower-case name, without folder or `.md`. */
char *note_link_name(struct arena *arena, struct span target);
