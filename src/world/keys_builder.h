/* What the parsers behind keys.h share. Nothing else includes this. */
#pragma once

#include "world/keys.h"

enum { KEYS_DEEPEST = 100, KEYS_MOST = 1000000 };

struct keys_builder {
    struct arena *arena;
    struct keys *keys;
    struct span text; /* terminated */
    size_t document;
    size_t counted_to, lines_before; /* where keys_line_at last stopped */
};

/* Appends an entry under `parent`, and returns its position. `name` and `value` are borrowed. */
size_t keys_add(struct keys_builder *builder, size_t parent, const char *name,
                struct key_entry entry);
/* The name of the next item of the list at `list`. */
const char *keys_next_item(struct keys_builder *builder, size_t list);
/* The line that holds `offset`. Cheap as long as offsets rise. */
size_t keys_line_at(struct keys_builder *builder, size_t offset);
/* Records the line, and returns the error for text that is not valid `format`. */
struct error *keys_fail(struct keys_builder *builder, size_t line, const char *format,
                        const char *problem);
/* `text` with backslash escapes resolved, as JSON, TOML and .env write them. */
char *keys_unescape(struct arena *arena, struct span text);

struct error *keys_parse_json(struct keys_builder *builder);
struct error *keys_parse_yaml(struct keys_builder *builder);
struct error *keys_parse_toml(struct keys_builder *builder);
struct error *keys_parse_ini(struct keys_builder *builder);
struct error *keys_parse_env(struct keys_builder *builder);
