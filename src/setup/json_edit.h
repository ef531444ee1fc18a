/* Edits to a JSON file's text that leave every other byte as it is. The text must be valid. */
#pragma once

#include "base/json.h"

/* A value, and where it stands. */
struct json_place {
    const char *key;  /* NULL in an array, and for the root */
    size_t key_start; /* `start`, if it has no key */
    size_t start, end;
};

struct json_places {
    ARRAY_OF(struct json_place);
};

struct json_place json_root(struct span text);
/* The members of an object, or the items of an array. Anything else has none. */
struct json_places json_children(struct arena *arena, struct span text, struct json_place parent);
/* The last member with that key, which is the one that counts. `out` may be `parent`'s own. */
bool json_member(struct json_place *out, struct arena *arena, struct span text,
                 struct json_place parent, const char *key);
json_t *json_value_at(struct arena *arena, struct span text, struct json_place place);

/* Appends a member, or for a NULL key an item, laid out as its neighbours are. */
struct span json_append(struct arena *arena, struct span text, struct json_place parent,
                        const char *key, const json_t *value);
/* Undoes exactly that, unless the parent was empty: it is then left as `{}` or `[]`. */
struct span json_remove(struct arena *arena, struct span text, struct json_place parent,
                        struct json_place child);
/* On one line, with a space after each comma. For strings and their arrays, it is TOML too. */
const char *json_spaced(struct arena *arena, const json_t *value);
