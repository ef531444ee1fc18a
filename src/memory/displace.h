/* Which of two statements about one thing gives way in recall. Nothing here changes a vault. */
#pragma once

#include "memory/find.h"

struct displacement {
    const struct memory *by; /* NULL if nothing displaces it */
    bool sure; /* the two cannot both hold today; otherwise they only seem to disagree */
};

/* Of two claims that disagree, whether `winner` takes the other's place. A measurement displaces
 * what was only said no later than it, and otherwise the later day wins. A disputed claim, a plan
 * and an inference displace nothing, and only a rule displaces a rule. */
bool memory_outranks(struct arena *arena, const struct memory *winner, const struct memory *loser);

/* Gives one result for each of `memories`, in their order: the best of the others that disagrees
 * with it and outranks it, or else such a recorded rival from anywhere in the vault. Records of
 * different days, which never conflict, count here. Each pair is compared, so pass only what may be
 * shown. Whole notes and tombstones may be among them, and take no part. */
struct displacement *displacements_find(struct note_cache *note_cache,
                                        const struct memories *memories);
/* The recorded rival that outranks the memory, or NULL. It compares no words, so it is cheap. */
const struct memory *displacing_rival(struct note_cache *note_cache, const struct memory *memory);
