/* The queue of claims that need a look. The index must be fresh. */
#pragma once

#include "memory/memory.h"
#include "vault/roots.h"

/* In a memory's ledger: it was tried. A `fruitless` trial makes it rest. */
#define ENTRY_TRIAL "trial"
/* Also there: it repeats a value that was wrong in another claim, as its `reason` says. */
#define ENTRY_REPETITION "repetition"

struct due_item {
    const struct memory *memory;
    const char *why;     /* as due_reason gives it, "source_changed" or "line_broken" */
    double heat;         /* how much rests on it */
    double risk;         /* the chance that it is false, times the harm; only good for ordering */
    bool has_rested;     /* after a fruitless trial, with no news since */
    int64_t rests_until; /* NO_DAY unless it is resting today */
};

struct due_queue {
    ARRAY_OF(struct due_item);
};

/* Why a memory is due today, or NULL. */
const char *due_reason(struct arena *arena, struct vault *vault, const struct roots *roots,
                       const struct memory *memory);
/* The entry that puts it on trial as a repetition, unless it has been tried or measured since. */
const struct entry *due_repetition(const struct memory *memory);
/* The first day on which it may be tried again, or NO_DAY. Each fruitless trial in a row doubles
 * the rest; a measurement, or an objection that no trial raised, ends it. */
int64_t due_rest_until(const struct memory *memory);
/* Disputed claims first, then those that have not rested, each by risk. With `unchecked` it also
 * has the claims that are not due and do not count as measured, which follow the due ones that have
 * not rested, and whole notes with a check. Without, it has the lines of query_broken_lines too.
 * Once a day it reads the history of their roots. */
struct error *query_due(struct due_queue *out, struct arena *arena, struct vault *vault,
                        const struct roots *roots, bool unchecked);
json_t *due_item_json(struct arena *arena, const struct due_item *item);
/* A reason of due_reason, in words. */
const char *due_explanation(const char *why);
