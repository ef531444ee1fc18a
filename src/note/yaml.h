/* YAML to JSON values that remember where they stood, and edits that splice only those bytes. */
#pragma once

#include "base/json.h"

struct yaml_map;

/* Offsets are bytes from the start of the parsed text. */
struct yaml_entry {
    const char *key;
    json_t *value;
    const struct yaml_map *map; /* if the value is a mapping written out here */
    size_t key_start, key_end, value_start, value_end;
};

struct yaml_map {
    ARRAY_OF(struct yaml_entry);
    bool flow;
    size_t start;
};

struct yaml {
    json_t *value;              /* every scalar is a string or null; NULL if there is no document */
    const struct yaml_map *map; /* NULL unless the document is a mapping */
    size_t error_line;          /* from 1, after a failure */
};

/* Refuses text over 256 KiB, nesting over 32 deep, and aliases that expand without bound. Curly
 * quotes count as straight ones, and so do tabs as indents where that is all that is wrong. A
 * description, name, summary or title on one line needs no quotes. */
struct error *yaml_parse(struct yaml *out, struct arena *arena, struct span text);
/* The last entry with that key, which is the one that counts. Accepts a NULL map. */
const struct yaml_entry *yaml_find(const struct yaml_map *map, const char *key);

/* A key as doxa spells it: people write `Verified-Date` too. */
char *yaml_proper_key(struct arena *arena, const char *written);
/* A copy of a mapping with its keys spelled so. Anything else is returned as it is. */
json_t *yaml_with_proper_keys(struct arena *arena, json_t *value);

enum yaml_place {
    YAML_IN_FILE,
    YAML_IN_COMMENT, /* nothing that could end a comment, a cell or a code span */
};

/* One line of flow style. Strings stay strings for any reader. */
char *yaml_format(struct arena *arena, const json_t *value, enum yaml_place place);

struct yaml_change {
    const char *parent; /* the mapping that holds the key, or NULL for the top */
    const char *key;
    const json_t *value; /* NULL or null removes the key */
    enum yaml_place place;
    const char *newline;
};

/* Fails, rather than give text in which anything else reads differently. */
struct error *yaml_edit(struct span *out, struct arena *arena, struct span text,
                        struct yaml_change change);
