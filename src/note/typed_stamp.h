/* Within note/: a stamp that a person typed as lines under a claim.
 *
 *     - The index holds 6412 chunks.
 *       verified: measured
 *       verified_date: 2026-07-01
 *       evidence: "select count(*) from chunks"
 */
#pragma once

#include "note/note.h"

/* Reads the lines from the one that holds `offset`. False unless they are such a stamp. */
bool typed_stamp_read(struct typed_stamp *out, struct arena *arena, struct span text,
                      size_t offset);
/* The lines with `changes` applied to the keys that are typed. Other keys are ignored. */
const char *typed_stamp_edit(struct arena *arena, const struct note *note,
                             const struct typed_stamp *stamp, const json_t *changes);
/* Whether the key belongs in such lines, rather than in the claim's comment. */
bool typed_stamp_has_key(const char *name);
