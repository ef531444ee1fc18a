/* Commands under bubblewrap: nothing writable, no network, no sockets, no capabilities. */
#pragma once

#include "base/process.h"
#include "probe/prober.h"

/* Fails, saying why, where no sandbox can be made. */
struct error *sandbox_check(struct prober *prober);
/* Runs in the root's folder, which is empty if `emptied`. */
struct error *sandbox_run(struct process_result *out, struct arena *arena, struct prober *prober,
                          const struct root *root, const struct strings *command, bool emptied);
