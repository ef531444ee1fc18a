/* Sets instructions and opinions aside with one question for a whole note. */
#pragma once

#include "falsify/run_settings.h"

enum { TRIAGE_BATCH = 40 };

/* `out` has a place for each of at most TRIAGE_BATCH claims of one note. An answer that is not
 * usable sets nothing aside. */
struct error *triage_note(struct result *out, struct arena *arena,
                          struct run_settings *run_settings, const struct memories *claims);
