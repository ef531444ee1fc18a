/* Within history/: making many files and folders durable at once. */
#pragma once

#include "base/text.h"
#include "history/repository.h"

#include <time.h>

/* Syncs files and folders, in no particular order. They must all be on one file system. */
struct error *sync_together(struct strings paths);
/* Syncs the index, and the folders of objects and references that have changed since then. Git
 * itself syncs files, but never the folders that name them. */
struct error *sync_repository(git_repository *repository, struct timespec since);
