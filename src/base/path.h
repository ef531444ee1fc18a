/* Paths as text. Only path_real and path_resolve look at the disk. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#include <stdbool.h>

/* `name` alone if it is absolute or `folder` is empty. */
char *path_join(struct arena *arena, const char *folder, const char *name);
/* "" for a bare name. */
char *path_parent(struct arena *arena, const char *path);
const char *path_name(const char *path);
/* Whether the path's last parts are `tail`: `a/b.c` ends with `b.c`, and `ab.c` does not. */
bool path_ends_with(struct span path, struct span tail);
/* Without `.`, repeated slashes or inner `..`. A relative path may still start with `..`. */
char *path_normalize(struct arena *arena, const char *path);
/* What follows `folder` in `path`: "" for the folder itself, NULL if it lies outside. */
const char *path_within(const char *path, const char *folder);
/* The way from `folder` to `path`. Both are normal, and start from the same place. */
char *path_relative(struct arena *arena, const char *folder, const char *path);
/* Absolute, with every link followed. NULL, with errno set, if it does not exist. */
char *path_real(struct arena *arena, const char *path);
/* The same as far as it exists, with the rest as it is written. */
char *path_resolve(struct arena *arena, const char *path);
/* `*`, `?` and `[a-z]` stay within a name; a part that is `**` stands for any folders. */
bool path_matches(const char *pattern, const char *path);
/* A relative path as a pattern like those of .gitignore, which matches only that path. */
char *path_as_pattern(struct arena *arena, const char *path);
