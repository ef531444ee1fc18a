/* A memory made from the index alone, for a claim of which nothing is on record. */
#pragma once

#include "index/keyword.h"
#include "memory/loaded_note.h"

/* It saves parsing the note. Its loaded note holds only this claim, and its claim has no offsets,
 * lead-in, parent or `code`; its role and its context are whole. `passage` is copied. */
const struct memory *memory_of_passage(struct arena *arena, struct vault *vault,
                                       const struct passage *passage);
