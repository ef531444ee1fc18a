/* Credentials in text, and files that are likely to hold them. Safe to call from any thread. */
#pragma once

#include "base/text.h"

#define SECRET_MASK "[masked]"

/* The kind of a credential in the text, such as "a GitHub token", or NULL. */
const char *secret_kind(struct span text);
/* The text with SECRET_MASK for each secret-looking value. Lines keep their numbers. Text that
 * holds none is returned as it is; a copy is terminated. */
struct span secret_mask(struct arena *arena, struct span text);
/* Whether the path, or a folder on it, is named like a store of secrets: `.env`, `.ssh/`. */
bool secret_path(const char *path);
