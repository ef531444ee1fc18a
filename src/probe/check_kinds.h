/* The kinds of check that only the full program runs. Private to this room. */
#pragma once

#include "check/runner.h"
#include "probe/prober.h"

struct error *run_listening(struct check_run *run, struct prober *prober);
struct error *run_process(struct check_run *run, struct prober *prober);
struct error *run_certificate(struct check_run *run, struct prober *prober);

/* These two are the `find_moved` and `changed_at` of struct check_extras. */
const char *tracked_find_moved(struct check_run *run, const struct place *gone);
struct error *tracked_changed_at(int64_t *out, struct check_run *run, const struct place *file);
