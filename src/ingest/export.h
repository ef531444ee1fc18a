/* Claims as the lines of a batch, which `doxa add` reads back. The index must be fresh. */
#pragma once

#include "memory/list.h"

/* Calls `take` with each live claim that the filter accepts. `line` lasts only for that call. What
 * `add` would refuse is left out, with a warning. */
struct error *export_claims(struct vault *vault, const struct filter *filter,
                            void (*take)(void *context, struct arena *arena, json_t *line),
                            void *context);
