/* Changing a note that git ignores, such as CLAUDE.local.md. A ledger or a tombstone would carry
 * its words into git. So a stamp is a comment in the note itself, as if typed there, and a
 * tombstone is kept in git's own folder, from which nothing is committed. */
#pragma once

#include "change/restamp.h"

struct error *private_stamp(struct change *change, const struct memory *memory,
                            const struct stamp_request *request);

/* Takes the claim out of its note, or puts `new_claim` in its place, which may be NULL. Nothing
 * else in the vault is written. */
struct error *private_replace(struct memory **replacement, struct change *change,
                              const struct memory *dead, const struct new_claim *new_claim);
/* Keeps the tombstone at once, so that it is on disk before the note loses the words. */
struct error *private_keep_tombstone(struct memory **out, struct change *change,
                                     const struct note *tombstone);
