/* Running memories' checks, and recording what they show. */
#pragma once

#include "change/record.h"
#include "check/again.h"
#include "probe/check.h"

struct measurement {
    const struct memory *memory;
    struct check_result result;
    struct memory_fit fitted;
    bool recorded; /* it told the ledger something new */
};

struct measurements {
    ARRAY_OF(struct measurement);
};

/* Runs its check, with no lock held. Without one it is `unknown`. */
struct measurement measure_memory(struct arena *arena, struct prober *prober,
                                  const struct roots *roots, const struct memory *memory);
/* Whether it passed and fits, so that the claim is measured by doxa. */
bool measurement_is_witness(const struct measurement *measurement);

/* A failure disputes. A pass that fits renews `measured`, and one that does not is at most its
 * writer's word. What the ledger knows already is only noted on this machine. Writes nothing if the
 * memory has changed since, or may not be written. */
struct error *record_measurement(struct change *change, struct measurement *measurement,
                                 const struct roots *roots);
/* The memory as it stands now; NULL unless it is still the one that was measured, and writable. */
struct error *measure_find(struct memory **out, struct change *change,
                           const struct measurement *measurement);
/* A result as doxa's own measurement. A pass must fit its claim, and `check` is what was run. */
struct new_evidence measure_evidence(struct arena *arena, const struct check_result *result,
                                     const json_t *check, const struct roots *roots);
/* The failure of its check that still stands against it, or NULL. */
const struct entry *measure_standing_failure(const struct memory *memory);
/* Whether it has a check that jobs and `doxa check` run. `context` is for query_walk, and unused.
 */
bool measure_has_check(const struct memory *memory, const void *context);

struct check_request {
    struct strings refs; /* none means every memory with a check */
    const struct roots *roots;
    struct measurements done; /* set, with each memory as it stands afterwards */
};

struct error *change_check(struct receipt *out, struct arena *arena, struct vault *vault,
                           struct check_request *request, bool dry_run);
/* Keeps the list of checks that are stuck at `unknown`. `all` says that no other check is. */
void measure_note_stuck(struct arena *arena, struct vault *vault, const struct roots *roots,
                        const struct measurements *done, bool all);
/* Why a pass does not measure its claim, as in "it does not pin 4". NULL for any other. */
const char *measurement_gap(struct arena *arena, const struct measurement *measurement);
/* {"memory", "outcome", "observed", "unpinned"} */
json_t *measurement_json(struct arena *arena, const struct measurement *measurement);
