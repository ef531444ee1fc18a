/* Within history/: finishing or rolling back the write that a journal describes. */
#pragma once

#include "history/commit.h"

enum recovered {
    RECOVERED_NOTHING,   /* no write was left, or it could not be settled */
    RECOVERED_OLD,       /* it is rolled back */
    RECOVERED_FILES,     /* someone built upon it, so it stays in the files without its commit */
    RECOVERED_UNSURE,    /* it is committed, but the disk would not promise to keep that */
    RECOVERED_COMMITTED, /* for good; an error is then only about git's index or the journal */
};

/* Finishes the interrupted write, if there is one, or rolls it back. The caller must hold doxa's
 * lock, and must not hold git's lock on the index. */
struct error *recovery_settle(enum recovered *out, struct vault *vault, git_repository *repository);
