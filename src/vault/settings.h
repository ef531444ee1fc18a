/* A vault's shared settings. See doxa-config(1). */
#pragma once

#include "belief/attribution.h"
#include "vault/machine.h"

enum { VAULT_FORMAT = 2 };

enum stamp_mode { STAMPS_FRONTMATTER, STAMPS_INLINE, STAMPS_LEDGER };

struct settings {
    json_t *all; /* the whole file; every scalar is a string */
    int64_t format;
    struct strings include, exclude;
    json_t *rules; /* each with its patterns under `glob` */
    enum stamp_mode stamps;
    bool commits;
    const char *branch;                       /* the one that jobs write to; may be NULL */
    const char *folder, *graveyard, *reports; /* within the vault; `folder` takes new notes */
    struct belief_model model;
    struct attribution_model minds;
};

/* The defaults for one note. Strings and `scope` may be NULL. */
struct rule {
    const char *class_name, *kind, *root, *role, *encoding;
    json_t *scope;
    enum stamp_mode stamps;
    bool loaded_at_start, load_bearing, read_only;
};

/* Reads a YAML file's bytes as a mapping. An empty file is an empty one. */
struct error *settings_parse_file(json_t **out, struct arena *arena, const char *name,
                                  struct span bytes);
struct error *settings_read(struct settings *out, struct arena *arena, json_t *all);
/* `alias` is another name by which the note is reached, or NULL. */
struct rule settings_rule(const struct settings *settings, const char *path, const char *alias);

/* As in .gitignore: a pattern with no inner slash matches at any depth, and a folder's pattern
 * matches all that is in it. */
bool settings_pattern_matches(const char *pattern, const char *path);
