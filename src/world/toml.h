/* Where a TOML file's tables and keys stand, so that one can be changed and the rest kept. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* A table's header, or a key with its value. Offsets are bytes. */
struct toml_statement {
    struct strings path; /* from the top of the file */
    bool is_header;
    size_t start, end; /* whole lines, with the last one's ending */
    size_t value_start, value_end;
};

struct toml {
    ARRAY_OF(struct toml_statement);
    size_t error_line; /* from 1, after a failure */
};

/* Checks the syntax, and that no key or table is defined twice. */
struct error *toml_scan(struct toml *out, struct arena *arena, struct span text);
