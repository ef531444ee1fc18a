/* What a change did, in the JSON that every front gives. */
#pragma once

#include "change/add.h"
#include "index/keyword.h"

/* A change sees no anchors. This gives the receipt's memories theirs, as `show` has them, unless it
 * was a dry run. It may run git, so it is for answers that list the anchors. */
void receipt_bind_anchors(struct arena *arena, struct vault *vault, const struct receipt *receipt);

/* {"commit": …}, with "diff" for a dry run, and "memory" if one is given. */
json_t *change_json(struct arena *arena, const struct receipt *receipt,
                    const struct memory *memory);
/* For one claim that was added. */
json_t *addition_json(struct arena *arena, const struct receipt *receipt,
                      const struct addition *addition);

/* After change_bury: the live lines that repeat the dead words. Trouble is left as a warning. */
struct passages burial_repeats(struct arena *arena, struct vault *vault,
                               const struct receipt *receipt);
json_t *burial_json(struct arena *arena, const struct receipt *receipt,
                    const struct passages *repeats);
