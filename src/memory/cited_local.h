/* What this machine last saw of a memory's evidence. A check that passes again is noted here, in
 * git's folder, so that it changes no tracked file and makes no ledger grow. Losing it costs
 * nothing that the next run of the check does not bring back. */
#pragma once

#include "memory/memory.h"

/* The memory's record, or NULL. It may have:
 *   check     the hash of the check that passed here
 *   fits      the same hash, if that check fitted the claim
 *   site      as in a check's result
 *   renews    the id of the ledger's entry that the pass confirms
 *   date, evidence, cited   as such an entry would have them */
json_t *cited_local_load(struct arena *arena, const struct vault *vault,
                         const struct memory *memory);
/* Does nothing outside a repository. A failure to write is a warning. */
void cited_local_save(struct vault *vault, const struct memory *memory, const json_t *record);

/* The hash by which records and entries name a check. */
const char *cited_check_hash(struct arena *arena, const json_t *check);
/* The last pass at which the memory's check fitted it: this machine's record, or else an entry.
 * It may have a `site`. NULL if there is none, or its measurements were demoted since. */
const json_t *cited_last_pass(struct arena *arena, const struct vault *vault,
                              const struct memory *memory);
