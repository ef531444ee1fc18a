/* What is worth pointing out in a note that is being edited. The index must be fresh. */
#pragma once

#include "anchor/anchor.h"
#include "query/dead_links.h"

enum remark_weight { REMARK_ERROR = 1, REMARK_WARNING, REMARK_NOTICE, REMARK_HINT };

struct remark {
    size_t start, end; /* in the note's text */
    enum remark_weight weight;
    const char *code;             /* a fixed name for its kind; see doxa-lsp(1) */
    const char *message;          /* one line */
    const struct memory *related; /* the other side, or the replacement; may be NULL */
    const struct memory *live;    /* where it is about dead words, what stands now; may be NULL */
};

struct remarks {
    ARRAY_OF(struct remark);
};

/* Finds a saved anchor of the memory in the text of its note. False if the claim has been wrapped
 * or marked up anew since, so that the anchor no longer stands where it did. */
bool remark_find_anchor(size_t *start, const struct memory *memory, const struct anchor *anchor);

/* In the order of the text. An unstamped claim gets none for being unchecked. There are none about
 * conflicts until conflicts_are_known. */
struct error *remark_on_draft(struct remarks *out, struct note_cache *note_cache,
                              const struct loaded_note *loaded_note);
