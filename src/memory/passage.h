/* A memory assessed from the index, for a claim of which nothing is on record. Parsing the notes of
 * its ten hits would cost a keyword search from a seventh to as much again. */
#pragma once

#include "index/keyword.h"
#include "memory/loaded_note.h"

/* The memory is assessed in full, just as load_note would leave it. What it lacks is the parse:
 * its `loaded_note` is NULL, and its claim has only what `passage` holds, which is copied. Call
 * find_in_note before anything that needs more, such as offsets or a lead-in. */
const struct memory *memory_of_passage(struct arena *arena, struct vault *vault,
                                       const struct passage *passage);

/* The same for the memory that stands for the whole of an unrecorded note. That is its one claim of
 * prose, or else a memory without `text`, whose `loaded_note` has only what its role and lines rest
 * on. Returns NULL if the note has to be read after all. */
const struct memory *memory_of_whole_note(struct arena *arena, struct vault *vault,
                                          const char *path);
