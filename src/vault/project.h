/* A project is the repository that someone works in. It may have a private vault that lies outside
 * it. All folders here are absolute, with every link followed. */
#pragma once

#include "base/text.h"

/* The nearest folder at or above `folder` that holds `name`, or NULL. */
const char *project_nearest_with(struct arena *arena, const char *folder, const char *name);
/* Git's own folder for a work tree. */
const char *project_git_folder(struct arena *arena, const char *work_tree);
/* The git folder that all work trees of a repository share, given that of one. */
const char *project_common_git_folder(struct arena *arena, const char *git_folder);
/* The main work tree of the repository around `folder`, or outside one the folder itself. */
const char *project_folder(struct arena *arena, const char *folder);
/* The vault whose machine setting `project` holds `folder`, or NULL. */
const char *project_private_vault(struct arena *arena, const char *folder);
