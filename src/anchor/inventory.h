/* What a repository holds now and what it once held, for looking references up. */
#pragma once

#include "anchor/reference.h"
#include "history/repository.h"

struct inventory;

struct removal {
    const char *path; /* what was removed, or the build file that lost a task */
    git_oid commit;
    int64_t time;
    git_oid added_in; /* the commit that had brought the path; zero if that is not known */
};

struct error *inventory_open(struct inventory **out, struct arena *arena,
                             git_repository *repository);
/* Every path that git tracks or has staged, folders included. */
const struct strings *inventory_paths(const struct inventory *inventory);

/* `folder` is that of the note that makes the reference, within the work tree. */
/* Whether it is there, or cannot be judged: ignored, outside, or under a link or a submodule. */
bool inventory_resolves(struct inventory *inventory, const char *folder,
                        const struct reference *reference);
/* The latest removal of what it names, or NULL. The first call reads the whole history. */
struct error *inventory_find_removal(const struct removal **out, struct inventory *inventory,
                                     const char *folder, const struct reference *reference);
/* Whether a path is there, or cannot be judged. */
bool inventory_covers(struct inventory *inventory, const char *path);
/* Where a removed path is today, through any number of moves, or NULL. */
const char *inventory_moved_to(struct inventory *inventory, const struct removal *removal);
