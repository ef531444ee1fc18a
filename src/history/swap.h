/* Within history/: putting a journal's files in place, or back, while editors ignore our lock. */
#pragma once

#include "history/journal.h"

enum swap_direction { SWAP_FORWARD, SWAP_BACK };

/* Writes and syncs the files. `raced` is set if one no longer held `before`. */
struct error *swap_all(bool *raced, struct arena *arena, const struct vault *vault,
                       const struct journal *journal);

/* The rest is for a write that was cut short, and may itself be cut short and run again. */
/* Whether the file was given its new bytes, and has been edited since in a way that keeps them. */
bool swap_was_built_upon(struct arena *arena, const struct vault *vault,
                         const struct file_write *write);
/* An editor's save that one of them holds is put back in its place. */
struct error *swap_clear_drafts(struct arena *arena, const struct vault *vault,
                                const struct journal *journal);
/* That, and moves each file that holds one of its two versions to the chosen one, durably. Edits
 * stay. */
struct error *swap_settle(struct arena *arena, const struct vault *vault,
                          const struct journal *journal, enum swap_direction direction);
