/* Where a TOML file's tables and keys stand, so that one can be changed and the rest kept. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* A scalar, an array or an inline table. Its first byte tells which. */
struct toml_value {
    size_t start, end;
    struct strings key;              /* within an inline table; else empty */
    struct toml_value *first, *next; /* what it holds, and what follows it in its holder */
};

/* A table's header, or a key with its value. Offsets are bytes. */
struct toml_statement {
    struct strings path; /* from the top of the file */
    bool is_header;
    bool adds_to_array; /* a header in double brackets */
    size_t start, end;  /* whole lines, with the last one's ending */
    size_t value_start, value_end;
    struct toml_value *value; /* NULL for a header */
};

struct toml {
    ARRAY_OF(struct toml_statement);
    size_t error_line; /* from 1, after a failure */
};

/* Checks the syntax, and that no key or table is defined twice. */
struct error *toml_scan(struct toml *out, struct arena *arena, struct span text);
