/* What the claims of an unsaved note clash with. The index must be fresh. */
#pragma once

#include "query/conflicts.h"

/* In each, `a` is a claim of the draft; a pair within the draft is given from both sides. Echoes
 * are among them, and duplicates are not. The note cache has the notes as they are saved. Call it
 * only while conflicts_are_known. */
struct error *query_draft_conflicts(struct conflicts *out, struct note_cache *note_cache,
                                    const struct loaded_note *draft);
