/* Which vault a server serves. Clients start it in all sorts of folders, so where the user has
 * named none, the project that the client has open decides. */
#pragma once

#include "base/text.h"

/* Whether the user has chosen the vault, with -C (`start`, which may be NULL) or $DOXA_VAULT. */
bool whereabouts_are_fixed(const char *start);
/* Where to start looking for the vault, as for vault_open: the first of the client's `roots` that
 * has one, else $CLAUDE_PROJECT_DIR if that has one, else the current folder. A vault around the
 * current folder that lies inside that project is preferred. */
const char *whereabouts_choose(struct arena *arena, const char *start, const struct strings *roots);
