/* What is wrong with a vault's stamps, tombstones and ledgers. The index must be fresh. */
#pragma once

#include "change/change.h"

struct problem {
    const char *path;
    size_t line;
    const char *rule; /* a fixed name for its kind */
    const char *message;
    bool fixable;
    const char *key;     /* the key of the stamp that is at fault, where there is one */
    bool in_frontmatter; /* that stamp is the note's, though `line` is its claim's */
};

struct problems {
    ARRAY_OF(struct problem);
};

/* By path and line. */
struct error *lint_vault(struct problems *out, struct arena *arena, struct vault *vault);
/* Those of one note, in the note cache's arena. */
struct error *lint_note(struct problems *out, struct note_cache *note_cache,
                        const struct loaded_note *loaded_note);
/* Mends the problems that are `fixable`, in one commit. */
struct error *change_fix(struct receipt *out, struct arena *arena, struct vault *vault,
                         bool dry_run);
