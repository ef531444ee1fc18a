/* The keys and values that may be typed in a stamp. */
#pragma once

#include "lsp/cursor.h"
#include "vault/vault.h"

struct completion {
    const char *word;
    const char *text;    /* to put in the place of the cursor's word */
    const char *meaning; /* may be NULL */
};

struct completions {
    ARRAY_OF(struct completion);
};

/* Keys that doxa writes itself, such as `words`, and those that are there already, are left out.
 * Only a `holder` needs the index, which is then refreshed. */
struct completions complete_stamp(struct arena *arena, struct vault *vault,
                                  const struct stamp_cursor *cursor, struct span text);
