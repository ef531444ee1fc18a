/* A vault held by a program that serves many requests.
 *
 * Each request gets a vault of its own, with the settings and the clock of that moment, and uses it
 * as a command would. What stays is only what makes the next one quick: index_fresh looks at just
 * the files that have changed, and the model stays loaded. Between requests nothing is locked. */
#pragma once

#include "vault/vault.h"

struct resident;

/* Touches no file, and lives as long as `arena`. `start` is as for vault_open. `recover` settles a
 * write that a crash left, as txn_recover does; it may be NULL. */
struct resident *resident_new(struct arena *arena, const char *start,
                              struct error *(*recover)(struct vault *vault));

/* As vault_open. Free `request` before the next call. A query needs index_fresh first. */
struct error *resident_open(struct vault **out, struct arena *request, struct resident *resident);
/* Between requests: encodes a few of the passages that were too many for a search to encode on its
 * way. True if it is worth calling again at once. */
bool resident_work(struct resident *resident);
