/* The paths, make targets and package scripts that a piece of markdown names. */
#pragma once

#include "base/text.h"

enum reference_kind { REFERENCE_PATH, REFERENCE_TARGET, REFERENCE_SCRIPT };

struct reference {
    enum reference_kind kind;
    const char *text; /* as it was written: `src/old/`, `make lint`, `npm run build` */
    const char
        *name;   /* the path without `./`, a line number or a final slash; the target or script */
    size_t line; /* counted from 0 within the text */
};

struct references {
    ARRAY_OF(struct reference);
};

struct reference_finder;

struct reference_finder *reference_finder_new(struct arena *arena);
/* From code spans, links and plain words. `prose` gets the text without those references. */
struct references references_in_prose(const char **prose, struct reference_finder *finder,
                                      struct span markdown);
struct references references_in_code(struct reference_finder *finder, struct span code);
