/* What can be measured about the memory itself: counts and paths, never its words. */
#pragma once

#include "probe/prober.h"

/* A field may be followed by a colon and a pattern of paths: `notes:projects/`. */
#define CENSUS_PATHS "paths"

/* Fails, naming the fields, unless `field` is one. */
struct error *census_require_field(struct arena *arena, const char *field);
/* A count in digits, or the paths, one on each line. */
struct error *census_read(const char **out, struct arena *arena, struct prober *prober,
                          const char *field);
