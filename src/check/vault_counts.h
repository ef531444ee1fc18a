/* What can be measured about the memory itself: counts and paths, never its words. */
#pragma once

#include "world/world.h"

/* A field may be followed by a colon and a pattern of paths: `notes:projects/`. */
#define VAULT_FIELD_PATHS "paths"

enum { VAULT_COUNTS = 4 };

/* The name of each count, and then VAULT_FIELD_PATHS. */
extern const char *const vault_field_names[VAULT_COUNTS + 1];

struct vault_counts {
    size_t counts[VAULT_COUNTS];
    struct strings paths; /* of the live notes */
};

/* Counts what is in the notes that `pattern` matches. NULL and "" match all. */
struct error *vault_counts_take(struct vault_counts *out, struct arena *arena, struct world *world,
                                const char *pattern);

/* Fails, naming the fields, unless `field` is one. */
struct error *vault_field_require(struct arena *arena, const char *field);
/* A count in digits, or the paths, one on each line. */
struct error *vault_field_read(const char **out, struct arena *arena, struct world *world,
                               const char *field);
