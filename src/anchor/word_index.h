/* Which versions of a root's source files hold the words that the notes name. */
#pragma once

#include "anchor/tree.h"

struct word_index;

/* A line that gives a number as the value of something. */
struct numbered_line {
    struct file_version *version;
    const char *lead; /* its text before the number, without the indent */
};

struct numbered_lines {
    ARRAY_OF(struct numbered_line);
};

struct word_index *word_index_new(struct file_tree *tree);

/* Asks for a name to be looked for. Every call must come before the first scan. */
void word_index_want(struct word_index *index, const char *name);

/* Asks for the source of a moment to be read. The present is always asked for. */
void word_index_want_moment(struct word_index *index, moment when, bool with_tests);

/* Reads the source that has been asked for since the last scan. One scan of many moments is much
 * faster than one for each. */
void word_index_scan(struct word_index *index);

/* Returns the versions that stood then and may hold a wanted name: in any case, with or without `-`
 * and `_`, and perhaps only in a comment. Live files come before tests. */
struct file_versions word_index_find(struct word_index *index, const char *name, moment when);

/* Returns those of the present. */
const struct numbered_lines *word_index_numbered(const struct word_index *index);

/* Whether names are looked for in such a file: source and settings that are live, or tests. */
bool version_is_source(const struct file_version *version);

/* Finds `word` in `text` at or after `*at`, where it is not part of a longer name, and sets `*at`.
 * A hyphen continues a word that has one. */
bool text_find_word(size_t *at, struct span text, const char *word);

/* Counts lines from 1. */
size_t text_line_at(struct span text, size_t offset);

/* Returns the line around an offset, without its ending. */
struct span text_line_around(struct span text, size_t offset);
