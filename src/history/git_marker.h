/* Within history/: telling the lock files that git left when it died with us from a live git's.
 *
 * A marker is an empty file that stands while git works for us. Its times say when that work began
 * and when it was last known to go on, and a lock on it whether we still live. */
#pragma once

#include "history/repository.h"

#include <time.h>

/* Gives git's hooks the path of the marker that stands while they run. */
#define GIT_MARKER_VARIABLE "DOXA_GIT_MARKER"

struct git_marker {
    const char *path; /* NULL unless it is being kept */
    int fd;
    struct timespec began; /* by the file system's clock */
};

/* It outlasts a power cut once its folder is synced, which is left to the caller. */
struct error *git_marker_begin(struct git_marker *out, struct arena *arena,
                               git_repository *repository);
/* Says that the work goes on. Takes a `struct git_marker`. */
void git_marker_pulse(void *context);
/* Unless git ended `tidily`, what it left is for git_marker_sweep. Says whether the marker is gone.
 */
bool git_marker_end(struct git_marker *git_marker, bool tidily);

/* Removes the locks and drafts that were made during the markers that nobody keeps. While any git
 * is at work in the repository it removes nothing, and leaves them to a later call. */
void git_marker_sweep(git_repository *repository);
