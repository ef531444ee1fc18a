/* Credentials in text, and files that are likely to hold them. Safe to call from any thread. */
#pragma once

#include "base/text.h"

#define SECRET_MASK "[masked]"

/* A range of bytes in the text that was searched. */
struct secret {
    size_t start, end;
    const char *kind; /* such as "a GitHub token" */
};

struct secrets {
    ARRAY_OF(struct secret);
};

/* Returns the credentials in the text, in order. No two of them overlap. */
struct secrets secret_find(struct arena *arena, struct span text);
/* Returns the kind of the first of them, or NULL if there is none. */
const char *secret_kind(struct span text);
/* Returns the text with SECRET_MASK for each credential, and for each value that merely might be
 * one. Lines keep their numbers. Text that holds none is returned as it is; a copy is terminated.
 * Mask a text before shortening it: half a secret is not recognised. */
struct span secret_mask(struct arena *arena, struct span text);
/* Like secret_mask, for a terminated string. NULL stays NULL. */
const char *secret_mask_text(struct arena *arena, const char *text);
/* Someone's text made fit to quote: masked, and then put on one line of at most `limit` characters.
 */
const char *secret_safe_line(struct arena *arena, const char *text, size_t limit);
/* Whether the path, or a folder on it, is named like a store of secrets: `.env`, `.ssh/`. */
bool secret_path(const char *path);
