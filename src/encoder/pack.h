/* A model as one file that needs no parsing, kept in the user's cache and mapped by each process.
 */
#pragma once

#include "base/error.h"
#include "encoder/bert.h"

struct pack {
    struct bert model;
    const char *id;   /* the same for the same model, wherever it lies */
    const char *path; /* in the cache */
};

/* Packs the folder's model afresh if its files have changed, or the pack is missing or damaged. If
 * the cache cannot be written, the pack lives in memory. */
struct error *pack_open(struct pack *out, struct arena *arena, const char *folder, bool quantized);
/* Removes a pack that has proved damaged, so that the next pack_open builds another. */
void pack_discard(const struct pack *pack);
