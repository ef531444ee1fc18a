/* What a claim's saved anchors make of it. They measure or dispute it without any entry in a
 * ledger, so a repository that has not changed gains no file. */
#pragma once

#include "anchor/saved.h"
#include "memory/memory.h"

/* The channel of the measurement that anchors stand in for. It is never written. */
#define CHANNEL_ANCHORS "anchors"

/* For memory_assess, once the ledger has been read. Sets `anchored`. A fact that its anchors cover
 * then counts as if doxa had stamped it measured on the day that they were bound, and one with a
 * dead anchor as if doxa had disputed it. Nothing is done while a change is open, or for a past
 * day. */
void anchoring_assess(struct memory *memory, struct arena *arena, struct vault *vault);

/* Gives memories that are about to be shown their present anchors. It binds the notes that have
 * changed since their anchors were saved, which runs git, and assesses each memory again in place.
 * Only load-bearing and recorded memories are worth that. A failure is left as a warning. */
void anchoring_refresh(struct arena *arena, struct vault *vault, const struct memories *memories);
void anchoring_refresh_one(struct arena *arena, struct vault *vault, const struct memory *memory);

/* Whether anchors may measure or dispute it: it is the agent's own live fact, about this host. */
bool anchoring_applies(const struct memory *memory);
/* Whether it has anchors that a reader should see: it is load-bearing or stamped, or they measure
 * it or speak against it. */
bool anchoring_matters(const struct memory *memory);
/* Whether an entry is the audit's objection to the memory's present words. */
bool anchoring_is_objection(const struct entry *entry, const struct memory *memory);
/* Whether the ledger has, or once had, an objection for the memory's dead anchor. */
bool anchoring_was_raised(struct arena *arena, const struct memory *memory,
                          const struct anchor *dead);
/* What an objection cites: "commit 3f9c01aa12b4", or else the place that was read. */
const char *anchoring_evidence(struct arena *arena, const struct anchor *dead);
/* Why a dead anchor disputes its claim: "src/a.c is gone", "900 is now 1200 (src/a.c:3)". */
const char *anchoring_objection(struct arena *arena, const struct anchor *dead);

/* The `anchors` of its JSON. */
json_t *anchoring_json(struct arena *arena, const struct memory *memory);
/* "2 names hold, 1 is broken"; NULL if it has no anchor that binds. */
const char *anchoring_summary(struct arena *arena, const struct memory *memory);
/* One anchor on one line: "holds: src/a.c", "broken: 900 is now 1200 (src/a.c:3)". */
const char *anchoring_line(struct arena *arena, const struct memory *memory,
                           const struct anchor *anchor);
