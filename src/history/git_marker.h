/* Within history/: telling the lock files that git left when it died with us from a live git's.
 *
 * A vigil is an empty file that stands while git works for us. Its times say when that work began
 * and when it was last known to go on, and a lock on it whether we still live. */
#pragma once

#include "history/repository.h"

#include <time.h>

struct vigil {
    const char *path; /* NULL unless it is being kept */
    int fd;
    struct timespec began; /* by the file system's clock */
};

/* It outlasts a power cut once its folder is synced, which is left to the caller. */
struct error *vigil_begin(struct vigil *out, struct arena *arena, git_repository *repository);
/* Says that the work goes on. Takes a `struct vigil`. */
void vigil_pulse(void *context);
/* Unless git ended `tidily`, what it left is for vigil_sweep. Says whether the vigil is gone. */
bool vigil_end(struct vigil *vigil, bool tidily);

/* Removes the locks and drafts that were made during the vigils that nobody keeps. While any git is
 * at work in the repository it removes nothing, and leaves them to a later call. */
void vigil_sweep(git_repository *repository);
