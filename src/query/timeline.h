/* How a memory has stood over time, and the vault with it. The index must be fresh. */
#pragma once

#include "memory/loaded_note.h"
#include "vault/roots.h"

/* The days that are looked at: closer together near today, and a few still to come. */
enum { PAST_DAYS = 40, TODAY = PAST_DAYS, TIMELINE_DAYS = PAST_DAYS + 9 };

/* A copy of the vault for each of those days, oldest first. It lasts as long as the vault. */
struct timeline_days {
    struct vault *days[TIMELINE_DAYS];
    const struct roots *roots;
};

/* What `--as-of` says for a past day, and for a later one what will hold if nothing is added. */
struct stage {
    bool live; /* written already, and not yet buried */
    double confidence;
    enum verified counts_as;
    bool witnessed, stale, disputed;
    const char *due; /* why, or NULL; whether a cited file had changed is known only for today */
};

struct timeline {
    struct stage stages[TIMELINE_DAYS];
};

/* Live claims on one day, counted as doxa-status(1) counts them. */
struct tally {
    size_t claims, measured, witnessed, inferred, stale, disputed, due;
};

struct trend {
    struct tally days[TODAY + 1];
};

struct timeline_days timeline_days_of(struct vault *vault, const struct roots *roots);

struct error *query_timeline(struct timeline *out, const struct timeline_days *days,
                             const struct memory *memory);
/* A key that is equal for claims which differ only in their words and place, and so have the same
 * timeline and the same reasons. NULL for a memory with a record of its own. */
const char *memory_likeness(struct arena *arena, const struct memory *memory);
/* [[seconds since 1970, confidence], …] for the days on which it is live. A state fades within
 * hours, so from its last expression on it has moments of its own. */
json_t *timeline_json(struct arena *arena, const struct timeline_days *days,
                      const struct timeline *timeline, const struct memory *memory);

void trend_add(struct trend *trend, const struct timeline *timeline);
/* One object for each day, from the first on which there were claims. */
json_t *trend_json(struct arena *arena, const struct timeline_days *days,
                   const struct trend *trend);
