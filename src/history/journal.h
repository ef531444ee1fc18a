/* Within history/: writing a set of files so that a crash can be undone. */
#pragma once

#include "vault/vault.h"

#include <sys/types.h>

/* A span without data is a file that does not exist. */
struct file_write {
    const char *path; /* within the work tree */
    struct span before, after;
    const char *after_hash; /* all that the journal keeps of `after`; "" for a removal */
    /* As git has them: a link's bytes are its target. 0 keeps the mode of the file that is there.
     */
    mode_t before_mode, after_mode;
};

struct journal {
    ARRAY_OF(struct file_write);
    struct strings adopted; /* committed with it, but not written */
    const char *head;       /* the commit that the change goes on top of; "" if there is none */
    const char *subject;    /* of the commit that completes it; "" if there will be none */
    const char *tip;        /* that commit, if it was stored beforehand; else NULL */
    bool through_program;   /* git itself is making the commit */
};

/* Past this many files, one sync of the file system costs less than one for each. */
enum { BULK_FILES = 64 };

struct error *journal_save(struct arena *arena, const struct vault *vault, struct journal *journal);
/* A journal that was cut short comes back empty: nothing was written after it. */
struct error *journal_load(struct journal *out, struct arena *arena, const struct vault *vault);
struct error *journal_remove(struct arena *arena, const struct vault *vault, bool sync);

/* A file or a link, as a write names it. No data if there is none. */
struct error *journal_read_file(struct span *bytes, mode_t *mode, struct arena *arena,
                                const char *path);
/* Writes and syncs the files. `raced` is set if one no longer held `before`. */
struct error *journal_apply(bool *raced, struct arena *arena, const struct vault *vault,
                            const struct journal *journal);
/* Restores each file that holds just what was written to it. Later edits stay. */
struct error *journal_roll_back(struct arena *arena, const struct vault *vault,
                                const struct journal *journal);

/* Makes everything written to the folder's file system durable. */
struct error *sync_file_system(const char *folder);
