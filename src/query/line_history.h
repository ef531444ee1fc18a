/* The lines of a root that hold some wanted terms, as they stand today and as they stood at a few
 * earlier commits. A line is known by its text alone, so one that has only moved is still there. */
#pragma once

#include "anchor/tree.h"

struct history_line {
    uint32_t newest, oldest;         /* the moments between which it stood */
    uint32_t first_term, term_count; /* its wanted terms, in the history's `line_terms` */
    uint16_t name_count;             /* of all its names and numbers, wanted or not */
    bool is_live; /* source, settings or a file's path; not a comment or a test */
};

struct line_numbers {
    ARRAY_OF(uint32_t);
};

/* Two names of which one follows the other directly, as in `config/v2` or "line length". */
struct history_pair {
    const struct history_term *second;
    struct line_numbers lines;
};

struct history_term {
    uint32_t number;           /* counts from 0, in the order in which terms were wanted */
    struct line_numbers lines; /* that have it, as places in the history's `lines` */
    struct {
        ARRAY_OF(struct history_pair);
    } pairs; /* the wanted ones that start with it */
};

/* All zeros but for `arena` is empty. */
struct line_history {
    struct arena *arena;
    struct map terms; /* from a key of term_scan to its struct history_term */
    struct {
        ARRAY_OF(struct history_line);
    } lines;                        /* only those that have a wanted term */
    struct line_numbers line_terms; /* the numbers of each line's terms, one line after another */
    size_t lines_read;              /* different lines, with or without such terms */
};

/* Asks for the terms of a text, and its pairs. Every call must come before line_history_read. */
void line_history_want(struct line_history *history, const char *text);

/* Reads the paths of all times, and the source, settings and tests that stand now or stood at one
 * of the `count` moments. Documents, fixtures, data and other projects' code are not read. */
void line_history_read(struct line_history *history, struct file_tree *tree, const moment *moments,
                       size_t count);

/* Returns the wanted pair of these two terms, or NULL. Either term may be NULL. */
struct history_pair *line_history_pair(const struct history_term *first,
                                       const struct history_term *second);
