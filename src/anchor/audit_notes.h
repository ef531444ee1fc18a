/* Within anchor/: which notes an audit takes, and reading each for the binder. */
#pragma once

#include "anchor/audit.h"

/* A note that is to be audited. */
struct audited_note {
    const char *absolute;
    const char *vault_path;    /* NULL if it is no note of the vault */
    const char *folder, *root; /* what it is held against, and that root's name */
    bool is_instructions;
    struct rule rule;
    const char *bytes_hash; /* set once it has been read */
};

struct audited_notes {
    ARRAY_OF(struct audited_note);
};

struct note_choice {
    struct arena *arena;
    const struct audit_request *request;
    struct audited_notes notes; /* by root, and then by path */
    struct map positions; /* while they are chosen: an absolute path to its place in `notes` */
    struct map stamped;   /* the hashes of the claims that have a stamp */
    /* The repository around the audited folder. The maps' keys start there, and they are filled
     * only for `staged`: the files in git's index, and those of them that the work tree has
     * otherwise. */
    const char *top;
    struct map indexed, unstaged;
};

struct error *audit_choose_notes(struct note_choice *out, struct arena *arena,
                                 const struct audit_request *request);
/* Reads a chosen note into `arena`, and sets its `bytes_hash`. `out->note` is NULL for a tombstone,
 * and under `staged` for a note that is not. After a failure `out->is_standing` is still set. */
struct error *audit_read_note(struct bound_note *out, struct arena *arena,
                              struct note_choice *choice, struct audited_note *source);
