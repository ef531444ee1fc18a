/* What can be measured about the memory itself: counts and paths, never its words. */
#pragma once

#include "world/world.h"

/* A field may be followed by a colon and a pattern of paths: `notes:projects/`. */
#define CENSUS_PATHS "paths"

enum { VAULT_COUNTS = 4 };

/* The name of each count, and then CENSUS_PATHS. */
extern const char *const vault_field_names[VAULT_COUNTS + 1];

struct census {
    size_t counts[VAULT_COUNTS];
    struct strings paths; /* of the live notes */
};

/* Counts what is in the notes that `pattern` matches. NULL and "" match all. */
struct error *take_census(struct census *out, struct arena *arena, struct world *world,
                          const char *pattern);

/* Fails, naming the fields, unless `field` is one. */
struct error *census_require_field(struct arena *arena, const char *field);
/* A count in digits, or the paths, one on each line. */
struct error *census_read(const char **out, struct arena *arena, struct world *world,
                          const char *field);
