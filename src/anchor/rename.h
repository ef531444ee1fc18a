#pragma once

#include "history/repository.h"

/* The name that a file or folder was given by the commit that removed it, or NULL. A folder has
 * moved if more than half of its files went to one place. */
const char *rename_find(struct arena *arena, git_repository *repository, const git_oid *commit,
                        const char *path);
