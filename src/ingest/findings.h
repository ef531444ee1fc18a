/* What has been found and waits to be written, and writing it. */
#pragma once

#include "change/change.h"
#include "ingest/grammar.h"
#include "ingest/turn.h"

struct findings {
    struct grammar *grammar;
    json_t *waiting; /* in the order in which they were said */
    /* Set by findings_write. */
    size_t added, confirmed, refined, dropped;
};

/* Of many sayings of one thing, only the first and the latest are kept. */
void findings_add(struct findings *findings, struct arena *arena, const struct turn *turn,
                  const struct item *item);
/* Compares each with the vault, and makes one commit. Nothing waits afterwards. */
struct error *findings_write(struct receipt *out, struct arena *arena, struct vault *vault,
                             struct findings *findings, bool dry_run);
