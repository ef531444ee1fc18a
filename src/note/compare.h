/* Within note/: whether an edit has left the rest of a note as it was. */
#pragma once

#include "note/note.h"

/* Whether the claims have the same words, apart from `removed` old ones and `added` new ones at
 * `index`. */
bool note_has_same_claims(const struct note *before, const struct note *after, size_t index,
                          size_t removed, size_t added);
/* Whether `after` has all claims but `gone`, with their words, and with their context unless `gone`
 * was part of it. A label that has lost its last child may have become a claim. */
bool note_has_lost_only(const struct note *before, const struct note *after,
                        const struct claim *gone);
