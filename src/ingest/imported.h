/* What a vault remembers of earlier imports, and of words that must not come back. The index must
 * be fresh. */
#pragma once

#include "memory/find.h"

/* On the first entry of an imported memory: when its source last changed it. On a retraction: that
 * the source has changed it since. */
#define FIELD_IMPORTED "imported"

/* In rising order of what counts most when several memories have had the same words. */
enum fate { FATE_NEW, FATE_OUTDATED, FATE_HELD, FATE_BURIED };

/* One wording of an item that has an identity. */
struct version {
    const char *id, *text_hash;
    int64_t changed;
};

struct imported;

struct error *imported_load(struct imported **out, struct arena *arena, struct vault *vault);
/* The latest version that came from this origin, or NULL. */
const struct version *imported_version(const struct imported *imported, const char *origin);
/* FATE_OUTDATED is for words that only a later import has buried. Words that were imported and have
 * since been edited or deleted by hand are FATE_HELD. */
struct error *imported_fate(enum fate *out, const struct imported *imported, const char *text);
