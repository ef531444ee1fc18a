/* Within history/: new objects wait under other names until their bytes are on disk. Git trusts an
 * object by its name, so one that a power cut left empty would never be written again. libgit2 can
 * only sync them one after another, which was timed at 6 times as long for the 9 objects of an
 * `add`, and 29 times for 1,000. */
#pragma once

#include "history/git_marker.h"

struct quarantine;

/* From now on the objects that libgit2 writes go to temporary files, which git_marker_sweep removes
 * after a crash. Call quarantine_end afterwards, even if this fails. */
struct error *quarantine_begin(struct quarantine **out, struct arena *arena,
                               git_repository *repository, struct git_marker *git_marker);
/* Makes the objects part of the repository, durably; or after a `failure`, which it returns, drops
 * them. */
struct error *quarantine_end(struct quarantine *quarantine, struct error *failure);
