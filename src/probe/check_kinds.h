/* The kinds of check that only the full program runs. Private to this room. */
#pragma once

#include "check/runner.h"
#include "history/repository.h"
#include "probe/prober.h"

struct error *run_listening(struct check_run *run, struct prober *prober);
struct error *run_process(struct check_run *run, struct prober *prober);
struct error *run_certificate(struct check_run *run, struct prober *prober);

/* These three are the `had_namesake`, `find_moved` and `changed_at` of struct check_extras. */
struct error *tracked_had_namesake(bool *out, struct check_run *run, const char *left,
                                   const struct place *other);
const char *tracked_find_moved(struct check_run *run, const struct place *gone);
struct error *tracked_changed_at(int64_t *out, struct check_run *run, const struct place *place);
/* The name that a commit gave to the file at `path` in its work tree, or NULL. */
const char *tracked_renamed_by(struct arena *arena, const git_commit *commit, const char *path);
