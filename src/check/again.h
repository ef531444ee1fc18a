/* Holding a memory against the world once more: where that may be done, how its check's result fits
 * it, and the quick look that is taken before it is shown. */
#pragma once

#include "check/run.h"
#include "memory/memory.h"

/* The root that its rules name, or else that doxa last measured it in. NULL for the default. */
const char *measure_root(const struct memory *memory);
/* Why the memory cannot be tested on this machine: it belongs to another host, or its root is not
 * here. NULL if it can. */
const char *measure_elsewhere(struct arena *arena, const struct roots *roots,
                              const struct memory *memory);
/* Whether some other machine is known to test it, so that nobody here need hear that it cannot. */
bool measure_is_kept_elsewhere(const struct roots *roots, const struct memory *memory);
/* Whether its `valid_until` has passed, so that today's world cannot test it. */
bool measure_has_lapsed(const struct memory *memory, int64_t today);
/* Why its check cannot be run here today, or NULL. */
const char *measure_obstacle(struct arena *arena, const struct world *world,
                             const struct memory *memory);
/* Whether the check was written for earlier words, and has not yet passed for these. */
bool measure_is_reworded(const struct memory *memory);

/* How a check's result fits a memory. */
struct memory_fit {
    struct fit fit;          /* for a whole note, that of the claim which it fits best */
    struct strings bears_on; /* for a whole note, the hashes of the claims that it fits as well */
    bool has_fitted;         /* at an earlier pass */
};

/* What a run of the memory's check is to be told. */
struct check_claim measure_claim(struct arena *arena, const struct vault *vault,
                                 const struct memory *memory);
/* Judges the fit, and holds the result to it. A check that once fitted, and now passes only on
 * hearsay or without a value of the claim, has failed. One that was written for other words, and
 * does not fit these, is `unknown`. */
struct memory_fit measure_fit(struct arena *arena, const struct vault *vault,
                              const struct memory *memory, struct check_result *result);

/* Looks at the files that a memory's check or evidence rests on, as they are now. It writes
 * nothing, runs no command and reaches no network. Returns NULL if nothing there speaks against the
 * memory, or else a phrase such as: its check now sees "9000" in app.py:1 */
const char *look_again(struct arena *arena, struct vault *vault, const struct roots *roots,
                       const struct memory *memory);
