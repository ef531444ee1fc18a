/* Checks that were run from an editor. Their stamps are edits to its buffer, but only a ledger can
 * say that doxa saw something. So each outcome waits in git's folder, and is recorded once the
 * saved note has the stamp that it left. */
#pragma once

#include "change/change.h"

/* Keeps the latest entry of `after`, which is what a check has just made of `before`. `is_edit`
 * says that the stamps differ in the note, and not just in the ledger. */
struct error *recheck_keep(struct arena *arena, struct vault *vault, const json_t *before,
                           const struct memory *after, bool is_edit);
/* Shows a loaded note as it will be once its outcomes are recorded. Nothing is written. */
void recheck_preview(struct loaded_note *loaded_note, struct arena *arena, struct vault *vault);
/* Records each outcome whose stamp stands, as `doxa check` would have on its day. */
struct error *record_rechecks(struct change *change);
/* Whether the memory's stamp is that of a pass which still waits, and so is no person's word. */
bool recheck_left_stamp(struct arena *arena, const struct vault *vault,
                        const struct memory *memory);
/* Drops the outcome that waits for a memory, if one does. */
void recheck_forget(struct arena *arena, const struct vault *vault, const char *id);
