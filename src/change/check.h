/* Running memories' checks, and recording what they show. */
#pragma once

#include "change/record.h"
#include "probe/check.h"

struct measurement {
    const struct memory *memory;
    struct check_result result;
    bool recorded; /* it told the ledger something new */
};

struct measurements {
    ARRAY_OF(struct measurement);
};

/* Why the memory cannot be tested on this machine: it belongs to another host, or its root is not
 * here. NULL if it can. */
const char *measure_elsewhere(struct arena *arena, const struct roots *roots,
                              const struct memory *memory);
/* The root that its rules name, or else that doxa last measured it in. NULL for the default. */
const char *measure_root(const struct memory *memory);

/* Runs its check, with no lock held. Without a check, or after its words changed, it is `unknown`.
 */
struct measurement measure_memory(struct arena *arena, struct prober *prober,
                                  const struct roots *roots, const struct memory *memory);
/* A pass renews `measured`, and a failure disputes. Writes nothing for what the ledger knows
 * already, or if the memory has changed since or may not be written. */
struct error *record_measurement(struct change *change, struct measurement *measurement,
                                 const struct roots *roots);
/* The memory as it stands now; NULL unless it is still the one that was measured, and writable. */
struct error *measure_find(struct memory **out, struct change *change,
                           const struct measurement *measurement);
struct new_evidence measure_evidence(const struct check_result *result, const struct roots *roots);
/* The failure of its check that still stands against it, or NULL. */
const struct entry *measure_standing_failure(const struct memory *memory);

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
/* {"memory", "outcome", "observed"} */
json_t *measurement_json(struct arena *arena, const struct measurement *measurement);
