/* Within history/: making many files and folders durable at once. */
#pragma once

#include "base/text.h"
#include "history/repository.h"

#include <time.h>

/* Files, and folders' lists of names, in no particular order. All are on one file system. */
struct error *sync_together(struct strings paths);
/* The objects, refs and index that have got their names since then. Git syncs no folder. */
struct error *sync_repository(git_repository *repository, struct timespec since);
