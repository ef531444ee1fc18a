/* What a trial is told of a memory, and whether it can be tried here at all. */
#pragma once

#include "falsify/trial.h"
#include "memory/find.h"

/* `memory` must be a claim, not a whole note. */
struct brief brief_of(struct arena *arena, const struct vault *vault, const struct roots *roots,
                      const struct memory *memory);
/* Why no check and no trial may touch the memory on this machine, or NULL. */
const char *brief_obstacle(struct arena *arena, const struct roots *roots,
                           const struct memory *memory);
/* Preferences have no evidence but the person whose they are. */
bool brief_is_personal(const struct memory *memory);
/* Whether today's world could refute it: it is a fact, and no preference, guess or past event. */
bool brief_is_testable(const struct memory *memory);

/* Enough to find a claim again after its note has been written to. */
struct claim_bookmark {
    const char *path, *text_hash;
    int64_t occurrence;
    const char *headings;
};

struct claim_bookmark brief_bookmark(const struct memory *memory);
/* The live claim with these words in that note, as it stands now; else NULL. */
struct error *brief_find(struct memory **out, struct note_cache *note_cache,
                         struct claim_bookmark bookmark);
