/* The versions of a note that git holds. One that cannot be read counts as a note without claims.
 * Each is read once in a change.
 */
#pragma once

#include "change/change.h"

/* Returns the note as the last commit has it. */
struct note version_committed(struct change *change, const char *path);
/* Returns the keys of the stamp with this id in the latest recent version that has it, or NULL. */
json_t *version_last_stamp(struct change *change, const char *path, const char *id);
/* Returns the recent version whose claims differ least from those of `now`; of equals, the latest.
 */
struct note version_nearest(struct change *change, const char *path, const struct note *now);
/* Returns a map from the hash of each of the note's claims to that claim. */
struct map version_words(struct arena *arena, const struct note *note);
/* Returns such a map for the claims that are known to have stood beside a memory: those of the
 * latest recent version that has its words, or of the last commit if the memory is newer. */
struct map version_words_beside(struct change *change, const char *path, const char *id,
                                const char *text_hash);
/* Returns the note's first claim with these words, or NULL. */
const struct claim *version_find_claim(const struct note *note, const char *text_hash);
/* Returns the keys of the stamp with this id, in a comment or in the frontmatter, or NULL. */
json_t *version_find_stamp(const struct note *note, const char *id);

/* Whether a memory that its note lacks has only been put aside: it waits in a stash or, where the
 * user does the committing, on another branch. For a NULL `text_hash` only its stamp is sought. */
bool version_is_put_aside(struct change *change, const char *path, const char *id,
                          const char *text_hash);
