/* The keys of a settings file (JSON, YAML, TOML, INI or .env) as one flat list. Pure. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum keys_format { KEYS_NONE, KEYS_JSON, KEYS_YAML, KEYS_TOML, KEYS_INI, KEYS_ENV };
enum key_shape { KEY_SCALAR, KEY_MAPPING, KEY_LIST };

#define KEY_NO_PARENT SIZE_MAX

struct key_entry {
    struct strings path; /* from the top; never empty. An item of a list is "0", "1" and so on. */
    enum key_shape kind;
    const char *value; /* a scalar without its quotes and escapes; "" for a mapping or a list */
    size_t size;       /* how many keys a mapping has, or items a list */
    size_t line;       /* of the key, or of the item; from 1 */
    size_t parent;     /* the position of what holds it, or KEY_NO_PARENT at the top */
    size_t document;   /* from 0. Only YAML has several. */
};

/* In the file's order, each mapping or list before what it holds. What a YAML alias or merge
 * brings in is listed again under its new path, with the line on which it is written. */
struct keys {
    ARRAY_OF(struct key_entry);
    size_t error_line; /* from 1, after a failure */
    bool ignores_case; /* as most programs that read INI do */
};

struct key_matches {
    ARRAY_OF(const struct key_entry *);
};

/* The format that a file's name stands for, or KEYS_NONE. JSON may have comments and trailing
 * commas, as in tsconfig.json. */
enum keys_format keys_format_of(const char *path);

/* Parses UTF-8 `text`. Text that does not parse gives ERROR_INPUT, as in "line 3: not valid JSON:
 * a string is not closed", and no entries. `format` must not be KEYS_NONE. */
struct error *keys_parse(struct keys *out, struct arena *arena, enum keys_format format,
                         struct span text);

/* The entries whose whole path is `key`, as people write it: `backup.days`, `jobs[0].name`,
 * `jobs.0.name`, `tool."a.b"` or `/jobs/0/name`. Of a key that one document sets twice, only the
 * last counts, so there is at most one for each document. Where case is ignored, the very spelling
 * still comes first. */
struct key_matches keys_find(struct arena *arena, const struct keys *keys, const char *key);

/* The path joined by dots, which keys_find accepts. */
char *key_name(struct arena *arena, const struct key_entry *entry);
