/* Within history/: the record of a write under way, from which a crash is finished or undone. */
#pragma once

#include "vault/vault.h"

#include <sys/types.h>

/* A span without data is a file that does not exist. */
struct file_write {
    const char *path; /* within the work tree */
    struct span before, after;
    /* As git has them: a link's bytes are its target. 0 keeps the mode of the file that is there.
     */
    mode_t before_mode, after_mode;
};

struct journal {
    ARRAY_OF(struct file_write);
    struct strings adopted; /* committed with it, but not written */
    struct strings folders; /* those that it makes, each after its parent */
    const char *head;       /* the commit that the change goes on top of; NULL if there is none */
    const char *subject;    /* of the commit that completes it; NULL if there will be none */
    const char *tip;        /* that commit, if it was stored beforehand; else NULL */
    bool through_program;   /* git itself is writing its index */
};

char *journal_path(struct arena *arena, const struct vault *vault);
/* Durable on return. It fills in `folders`. */
struct error *journal_save(struct arena *arena, const struct vault *vault, struct journal *journal);
/* A journal that was cut short comes back empty: nothing was written after it. */
struct error *journal_load(struct journal *out, struct arena *arena, const struct vault *vault);
struct error *journal_remove(struct arena *arena, const struct vault *vault, bool sync);
/* Those that it writes, then those that it adopts. */
struct strings journal_paths(struct arena *arena, const struct journal *journal);

/* Every folder above the files that it writes, sorted, with "" for the work tree. Files that it
 * removes count only if `of_removed` is set. */
struct strings journal_folders(struct arena *arena, const struct journal *journal, bool of_removed);

/* A file or a link, as a write names it. No data if there is none. */
struct error *journal_read_file(struct span *bytes, mode_t *mode, struct arena *arena,
                                const char *path);
