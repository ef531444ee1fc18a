/* Verdicts that wait for a person. The vault's own ledger holds them. */
#pragma once

#include "falsify/apply.h"

#define ENTRY_VERDICT "verdict"

struct waiting_verdicts {
    ARRAY_OF(struct ruling); /* oldest first */
};

struct error *waiting_add(struct change *change, const struct memory *memory,
                          const struct ruling *ruling);
/* A verdict stops waiting when its claim is reworded, buried, measured or tried again. */
struct error *waiting_load(struct waiting_verdicts *out, struct note_cache *note_cache);
/* The ledger's note of the trial whose verdict waits for this memory, or NULL. */
const struct entry *waiting_entry(const struct memory *memory);

/* The verdict as it would be applied on a person's word. */
struct verdict waiting_as_accepted(const struct verdict *verdict);
/* The ids of the verdicts that wait from the trial of several claims whose id this is. If there are
 * none, just `trial` itself. */
struct error *waiting_of_trial(struct strings *out, struct arena *arena, struct vault *vault,
                               const char *trial);
/* Accepts or declines the verdict of a trial, named by its id or a unique prefix. Declining also
 * withdraws the dispute that it raised. */
struct error *waiting_settle(struct result *out, struct arena *arena, struct vault *vault,
                             const char *trial, bool accept, bool dry_run);
