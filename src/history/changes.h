/* First-parent history as a stream of changes, newest commit first. */
#pragma once

#include "history/repository.h"

struct timeline_change {
    const git_commit *commit;
    const char *path; /* like the ids, valid only during the call */
    bool folder;
    const git_oid *before, *after; /* NULL where it was added or removed */
};

struct timeline_visitor {
    const char *within; /* only this path and what is under it; "" for everything */
    /* Called for each file that changed, and each folder that came or went. */
    void (*change)(void *context, const struct timeline_change *change);
    /* Called after each commit's changes; false ends the walk. May be NULL. */
    bool (*go_on)(void *context, const git_commit *commit);
    void *context;
};

/* The commit at which a shallow clone ends is passed over: what it changed is not known. */
struct error *timeline_walk(git_repository *repository, const struct timeline_visitor *visitor);
/* Visits what one commit changed. */
struct error *timeline_walk_commit(git_repository *repository, const git_oid *id,
                                   const struct timeline_visitor *visitor);
/* Visits everything in the newest commit, as if it had been added. */
struct error *timeline_walk_head(git_repository *repository,
                                 const struct timeline_visitor *visitor);
