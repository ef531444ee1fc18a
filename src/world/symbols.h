/* Where source defines a name, and the value that it gives it. It goes by the shape of a line,
 * which is much the same in all the languages of world/language.h. */
#pragma once

#include "base/buffer.h"

enum definition_kind {
    DEFINES_TYPE, /* a class, a struct, an enum, an interface or a module */
    DEFINES_FUNCTION,
    DEFINES_VALUE, /* a constant, a variable, a field, a key, or a parameter's default */
};

struct definition {
    enum definition_kind kind;
    size_t offset, line; /* of the name; lines count from 1 */
    /* What it is set to, if that is a number, a product of numbers, a string (without its quotes)
     * or a boolean, also as the default of a setting: `env.get("X", 5)`, `Field(default=5)`. Else
     * NULL. */
    const char *value;
    bool is_constant; /* declared so, or named in capitals */
    bool is_default;  /* the source calls the value a default */
};

struct definitions {
    ARRAY_OF(struct definition);
};

/* `live` is a file's text as live_text gives it. */

/* Returns whether the word at those offsets is being defined there. `out->line` is left 0. */
bool symbol_defined_at(struct definition *out, struct arena *arena, struct span live, size_t start,
                       size_t end);

/* Returns every definition of `name`, in the order of the file. */
struct definitions symbol_definitions(struct arena *arena, struct span live, const char *name);

/* Returns the text of a definition: its line, and the lines that are indented under it. */
struct span symbol_extent(struct span live, size_t offset);
