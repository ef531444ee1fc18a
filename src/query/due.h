/* The queue of claims that need a look. The index must be fresh. */
#pragma once

#include "memory/memory.h"
#include "vault/roots.h"

/* In a memory's ledger: it was tried. A `fruitless` trial makes it rest. */
#define ENTRY_TRIAL "trial"

struct due_item {
    const struct memory *memory;
    const char *why; /* disputed, contested, stale, evidence_changed or load_bearing; else NULL */
    double heat;
    int64_t rests_until; /* NO_DAY unless it is resting today */
};

struct due_queue {
    ARRAY_OF(struct due_item);
};

/* Why a memory is due today, or NULL. */
const char *due_reason(struct arena *arena, const struct vault *vault, const struct roots *roots,
                       const struct memory *memory);
/* The first day on which it may be tried again, or NO_DAY. Each fruitless trial in a row doubles
 * the rest; a measurement, or an objection that no trial raised, ends it. */
int64_t due_rest_until(const struct memory *memory);
/* Disputed claims first, then by heat. With `unchecked`, the claims that are not due and do not
 * count as measured follow, also by heat, and whole notes with a check are among them all. */
struct error *query_due(struct due_queue *out, struct arena *arena, struct vault *vault,
                        const struct roots *roots, bool unchecked);
json_t *due_item_json(struct arena *arena, const struct due_item *item);
/* A reason of due_reason, in words. */
const char *due_explanation(const char *why);
