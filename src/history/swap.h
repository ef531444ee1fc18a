/* Within history/: replacing the files that a journal names, or restoring them. Editors ignore
 * doxa's lock, so each file is exchanged with a draft beside it, and what came out is checked. */
#pragma once

#include "history/journal.h"

enum swap_direction { SWAP_FORWARD, SWAP_BACK };

/* Writes the files, each whole on the disk before it gets its name. `raced` is set if one no longer
 * held `before`. */
struct error *swap_all(bool *raced, const struct vault *vault, const struct journal *journal);
/* Makes their names durable too. */
struct error *swap_sync(const struct vault *vault, const struct journal *journal);

/* The functions below recover from a write that was interrupted. Each may itself be interrupted and
 * run again. */

/* Whether the file got its new bytes, and has been edited since in a way that keeps them. */
bool swap_was_built_upon(struct arena *arena, const struct vault *vault,
                         const struct file_write *write);
/* Removes the drafts. One that holds an editor's save, displaced by the write, is put back. */
struct error *swap_clear_drafts(struct arena *arena, const struct vault *vault,
                                const struct journal *journal);
/* Clears the drafts, then durably gives each file its new or old bytes. A file that holds neither
 * has been edited, and stays as it is. */
struct error *swap_settle(struct arena *arena, const struct vault *vault,
                          const struct journal *journal, enum swap_direction direction);
