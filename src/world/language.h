/* The languages that doxa can read, known by a file's name. */
#pragma once

#include <stdbool.h>

enum syntax_flag {
    SYNTAX_SLASH_COMMENTS = 1 << 0,  /* two slashes, and slash with star */
    SYNTAX_HASH_COMMENTS = 1 << 1,   /* # at the start of a word */
    SYNTAX_DASH_COMMENTS = 1 << 2,   /* -- */
    SYNTAX_MARKUP_COMMENTS = 1 << 3, /* <!-- --> */
    SYNTAX_SEMICOLON_COMMENTS = 1 << 4,
    SYNTAX_TRIPLE_QUOTES = 1 << 5,
    SYNTAX_DOCSTRINGS = 1 << 6, /* a triple-quoted string on its own is a comment */
    SYNTAX_BACKTICK_STRINGS = 1 << 7,
    SYNTAX_CHARACTERS = 1 << 8,   /* a single quote holds one character, or opens a lifetime */
    SYNTAX_LONG_STRINGS = 1 << 9, /* a double-quoted string may span lines */
};

struct language {
    const char *name;
    const char *endings; /* each between spaces: " .py .pyi " */
    unsigned syntax;     /* of enum syntax_flag */
    bool is_settings;    /* keys and values, rather than a program */
};

/* Returns the language of the file at `path`, or NULL if doxa knows none by that name. */
const struct language *language_of(const char *path);
