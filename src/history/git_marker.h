/* Within history/: clearing away the lock files of a git that was killed while it worked for doxa,
 * without touching those of a git that is alive.
 *
 * A marker is an empty file that exists while git works for doxa. Its modification time says when
 * that work began, its change time when it was last seen going on, and an flock on it whether doxa
 * is still alive. Lock files from the period of an abandoned marker are left-overs. */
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

/* Creates a marker. To make it survive a power cut, the caller syncs its folder. */
struct error *git_marker_begin(struct git_marker *out, struct arena *arena,
                               git_repository *repository);
/* Records that the work is still going on. `context` is a `struct git_marker`. */
void git_marker_pulse(void *context);
/* Removes the marker if git ended `tidily`, and else abandons it to git_marker_sweep. Returns
 * whether it is gone. */
bool git_marker_end(struct git_marker *git_marker, bool tidily);

/* Removes the lock files and temporary files from the period of each abandoned marker. While any
 * git is running in the repository it removes nothing, and leaves them to a later call. */
void git_marker_sweep(git_repository *repository);
