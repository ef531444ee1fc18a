/* The bytes of git's index, in versions 2 to 4 (see gitformat-index(5)), and changes to them. Pure.
 *
 * libgit2 can do this too, but it hashes the file with a slow SHA-1 and builds a table of every
 * path, which in a vault of a few thousand notes is a fifth of all that a write costs. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"

#include <git2.h>

struct index_entries {
    ARRAY_OF(git_index_entry);
};

struct index_file {
    struct arena *arena;
    uint32_t version;
    struct index_entries entries; /* as they were read: by path, then by stage */
    struct map changes;           /* a path to its new entry, which for a removal has no mode */
    struct span cached_trees, resolved_conflicts; /* the two extensions that are kept */
};

/* Reads an index; a span without data is an empty one. `bytes` must last as long as `arena`.
 * Returns false if it is damaged, has no checksum, or is split or sparse. */
bool index_file_parse(struct index_file *out, struct arena *arena, struct span bytes);

/* Returns what is staged at the path, with the changes so far, or NULL. In a conflict that is the
 * first of its sides. */
const git_index_entry *index_file_find(const struct index_file *file, const char *path);
/* Puts a copy of the entry in place of all that its path has. One without a mode only removes. */
void index_file_set(struct index_file *file, const git_index_entry *entry);

/* Makes the changes part of `entries`. A new file displaces a folder of its name, and a file that
 * has the name of one of its folders. */
void index_file_settle(struct index_file *file);
/* Returns the bytes of an index whose changes are settled. */
struct span index_file_format(const struct index_file *file);
