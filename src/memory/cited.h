/* The file that a measurement cited, and whether it has changed since. */
#pragma once

#include "memory/memory.h"
#include "vault/roots.h"

/* A pointer into a root. The file need not exist. */
struct cited_place {
    const struct root *root;
    const char *path;
    size_t line; /* or 0 */
};

/* Finds the pointer in `evidence`, however it is written: `config/api.yaml:12`, `logs:app.log`,
 * `app.py#L3`, an absolute path, or "see `app.py`, line 3". False for words that point into no root
 * here, such as a URL, a command or a note. */
bool cited_place_find(struct cited_place *out, struct arena *arena, const struct vault *vault,
                      const struct roots *roots, const char *default_root, const char *evidence);

/* For an entry's `cited`: {"root", "path", "hash"} of the file that `evidence` points to. NULL if
 * it names no file in a root. */
json_t *cited_file(struct arena *arena, const struct vault *vault, const struct roots *roots,
                   const char *default_root, const char *evidence);
/* False where it cannot be told: no file was cited, or its root or host is not here. */
bool cited_file_changed(struct arena *arena, const struct vault *vault, const struct roots *roots,
                        const struct memory *memory);
