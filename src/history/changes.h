/* First-parent history as a stream of changes, newest commit first. */
#pragma once

#include "history/repository.h"

struct tree_change {
    const git_commit *commit;
    const char *path; /* like the ids, valid only during the call */
    bool folder;
    const git_oid *before, *after; /* NULL where it was added or removed */
};

struct changes_visitor {
    const char *within; /* only this path and what is under it; "" for everything */
    /* Called for each file that changed, and each folder that came or went. */
    void (*change)(void *context, const struct tree_change *change);
    /* Called after each commit's changes; false ends the walk. May be NULL. */
    bool (*go_on)(void *context, const git_commit *commit);
    void *context;
};

/* The commit at which a shallow clone ends is passed over: what it changed is not known. */
struct error *changes_walk(git_repository *repository, const struct changes_visitor *visitor);
/* Visits what one commit changed. */
struct error *changes_walk_commit(git_repository *repository, const git_oid *id,
                                  const struct changes_visitor *visitor);
/* Visits everything in the newest commit, as if it had been added. */
struct error *changes_walk_head(git_repository *repository, const struct changes_visitor *visitor);
