/* Work that may neither keep its caller waiting nor take it down. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>

/* Runs `work` in another process, and prints what it printed if it ends well within `limit_ms`.
 * Otherwise that is dropped, the error says why, and work that is only slow goes on alone. */
struct error *deadline_run(struct error *(*work)(void *context), void *context, int64_t limit_ms);
/* For `work`: whether the caller is still waiting for what it prints. */
bool deadline_is_awaited(void);
/* For `work`: reads all of standard input, and leaves a copy in its place, so that the caller's
 * pipe is let go and a program that is run next can read it again. */
struct error *deadline_take_input(struct span *out, struct arena *arena, size_t limit);
