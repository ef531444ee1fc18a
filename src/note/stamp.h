/* A stamp: the keys that doxa reads from frontmatter, or from a comment at the end of a claim. */
#pragma once

#include "note/identity.h"
#include "note/stamp_keys.h"
#include "note/yaml.h"

enum { ID_LENGTH = 8 };

enum stamp_form { STAMP_FRONTMATTER, STAMP_COMMENT };

struct stamp {
    /* Under the names of stamp_keys.h, in the shapes that doxa expects. May be NULL. */
    json_t *keys;
    struct strings foreign; /* keys that another tool uses here: never read, never written */
    const char *problem;    /* why it could not be read */
    size_t problem_line;
    struct span yaml; /* as written; no data if there is no stamp */
};

/* `line` is where `yaml` starts in its note. `parsed` may be NULL. */
struct stamp stamp_read(struct yaml *parsed, struct arena *arena, struct span yaml,
                        enum stamp_form form, size_t line);

/* The stamp's YAML with each key of `changes` set, or removed if null, where it already stands. */
struct error *stamp_edit(struct span *out, struct arena *arena, const struct stamp *stamp,
                         enum stamp_form form, const json_t *changes, const char *newline);

/* Sets each key of `changes`, and removes those that are null. */
void stamp_merge(json_t *stamp_keys, const json_t *changes);
/* The changes that turn one into the other. Keys that agree are left out, and so keep their
 * spelling. */
json_t *stamp_differences(struct arena *arena, const json_t *written, const json_t *wanted);
/* Copies the keys of a note's frontmatter that hold for each of its claims: class, scope and so on.
 */
void stamp_take_shared(json_t *claim_keys, const json_t *note_keys);
/* Changes that remove every key which speaks of one memory, and leave a note's class and the like.
 */
json_t *stamp_identity_removal(struct arena *arena);
/* Whether another tool's keys would be overwritten or misread if a stamp joined them. */
bool stamp_is_crowded(const struct stamp *stamp);
/* Whether the keys say superseded or retracted. Accepts NULL. */
bool stamp_is_tombstone(const json_t *stamp_keys);
/* Whether the name is one of stamp_keys.h. */
bool stamp_is_key(const char *name);
/* Whether the text could be an id, one that a person chose included. Accepts NULL. */
bool stamp_is_id(const char *text);

/* An id that is the same in every clone. A later `attempt` gives another id, for when the first is
 * taken. */
char *stamp_mint_id(struct arena *arena, const char *path, const char *text_hash, unsigned attempt);
