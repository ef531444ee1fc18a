/* The file that a measurement cited, and whether it has changed since. */
#pragma once

#include "memory/memory.h"
#include "vault/roots.h"

/* For an entry's `cited`: {"root", "path", "hash"} of the file that `evidence` points to, as in
 * `config/api.yaml:12` or `logs:app.log`. NULL if it names no file in a root. */
json_t *cited_file(struct arena *arena, const struct vault *vault, const struct roots *roots,
                   const char *default_root, const char *evidence);
/* False where it cannot be told: no file was cited, or its root or host is not here. */
bool cited_file_changed(struct arena *arena, const struct vault *vault, const struct roots *roots,
                        const struct memory *memory);
