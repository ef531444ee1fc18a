/* Tells the memory from the world, under whatever name it is reached. Paths are absolute. */
#pragma once

#include "world/world.h"

#include <sys/stat.h>

/* Whether it is, or lies under, a `.git` or a `.doxa`. */
bool hidden_is_machinery(const char *path);
/* A bare repository, or a git directory under another name. */
bool hidden_is_git_folder(struct arena *arena, const char *path);
/* Whether it is a note, a tombstone or a report: here, in another checkout of the vault, as the
 * target of a note that is a link, or as an editor's backup. */
bool hidden_is_note(struct arena *arena, struct world *world, const char *path);
/* Whether a note is another name for this file. */
bool hidden_is_hard_link(struct arena *arena, struct world *world, const struct stat *status);
/* Appends the folders that hold the vault and its history. */
void hidden_add_folders(struct strings *folders, struct arena *arena, const struct world *world);
