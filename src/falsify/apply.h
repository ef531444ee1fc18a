/* From a gated verdict to a change in the vault: one commit, with the transcript. */
#pragma once

#include "change/change.h"
#include "falsify/verdict.h"
#include "vault/roots.h"

#define VERDICT_DROPPED "The claim changed during the trial, so the verdict was dropped."

/* A verdict with all that the vault needs to know of its trial. */
struct ruling {
    const char *trial;         /* its id */
    const char *by;            /* who reasoned */
    const struct memory *seen; /* as it stood when the trial began */
    int64_t day;               /* of the observations */
    struct verdict verdict;
    const char *transcript; /* NULL once it is in the vault */
};

/* What became of one memory. It lives in the caller's arena. */
struct result {
    const struct memory *memory, *replacement; /* as they now stand; the second may be NULL */
    const char *by;                 /* check, audit, triage, trial or review; NULL if skipped */
    const char *trial, *transcript; /* an id and a path; may be NULL */
    struct verdict verdict;
    enum effect effect; /* what was done, which is less than the verdict's if that waits */
    bool waiting;
    bool is_old_news;          /* its check fails, and had disputed it already */
    const char *commit, *diff; /* as in a receipt */
};

char *ruling_new_id(struct arena *arena, const struct memory *memory);
/* The id of the verdict on one claim of a trial: the trial's own if that is its only claim. */
const char *ruling_claim_id(struct arena *arena, const char *trial, size_t number, size_t count);
char *ruling_transcript_path(struct arena *arena, const struct ruling *ruling);

/* Drops the verdict if the claim has changed (the gate's rule 5). One that `needs_review`, or that
 * its note cannot take, is left waiting. */
struct error *ruling_apply(struct result *out, struct arena *arena, struct vault *vault,
                           const struct roots *roots, const struct ruling *ruling, bool dry_run);
/* Does what the verdict's effect says, within a change. `memory` is stale afterwards. */
struct error *ruling_enact(struct change *change, struct memory *memory, const struct roots *roots,
                           const struct ruling *ruling);
/* The ledger's note of a trial. A fruitless one makes the claim rest. */
struct error *ruling_note(struct change *change, struct memory *memory, const struct ruling *ruling,
                          bool waiting, bool fruitless);

/* Takes the memory, and its replacement if there is one, from a change that reported them. */
void result_take(struct result *result, const struct receipt *receipt);
/* One of the five outcomes, or "skipped". */
const char *result_outcome(const struct result *result);
json_t *result_json(struct arena *arena, const struct result *result);
