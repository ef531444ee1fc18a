/* Places: the one way from a path in a request to a file that may be looked at. */
#pragma once

#include "world/world.h"

#include <sys/stat.h>

enum access {
    ACCESS_OPEN,
    ACCESS_SECRET,    /* its name may be seen, but not its content */
    ACCESS_MEMORY,    /* a note, a tombstone or a report: not part of the world */
    ACCESS_MACHINERY, /* git's and doxa's own files, which hold the notes too */
};

struct place {
    const struct root *root;
    const char *path;     /* within the root; "" is the root itself */
    const char *absolute; /* with no link on the way */
    enum access access;
    bool exists;
    struct stat status;
};

struct places {
    ARRAY_OF(struct place);
};

/* The root of that name; for NULL or "", the preferred or the default one. */
struct error *place_root(const struct root **out, struct arena *arena, struct world *world,
                         const char *name);
/* Follows links, and refuses what is outside the root or hidden. The place need not exist. */
struct error *place_find(struct place *out, struct arena *arena, struct world *world,
                         const char *root_name, const char *path);
/* What is in a folder, by name, hidden things included. Links are not followed. */
struct error *place_children(struct places *out, struct arena *arena, struct world *world,
                             const struct place *folder);
/* A regular file's text as UTF-8, not yet masked. `out` has no data if the file is not text. */
struct error *place_read(struct span *out, struct arena *arena, const struct place *place);

/* The same for a file in that encoding. NULL is UTF-8 without stray bytes. */
struct error *place_read_as(struct span *out, struct arena *arena, const struct place *place,
                            const char *charset);
/* How evidence names a place: `path:line`, after the root's name unless that is `repo`. `line` may
 * be 0. */
char *place_pointer(struct arena *arena, const char *root, const char *path, size_t line);

/* By its name alone, so it also serves for paths in git's history. */
enum access place_access(struct arena *arena, struct world *world, const struct root *root,
                         const char *path);

static inline bool access_is_hidden(enum access access)
{
    return access >= ACCESS_MEMORY;
}

/* The path, or "." for the root. */
static inline const char *place_name(const struct place *place)
{
    return *place->path ? place->path : ".";
}
