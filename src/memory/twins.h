/* Equal words in several places, of which only a ledger says which one it is about. */
#pragma once

#include "memory/loaded_note.h"

/* Beyond this many equal claims in one note, their order alone tells them apart. */
enum { MOST_TWINS = 16 };

/* Adds to an entry where the memory stands, and where its twins do. */
void twins_describe(json_t *entry, struct arena *arena, struct vault *vault,
                    const struct memory *memory);
/* Renumbers a note's equal claims, so that each keeps the `occurrence` that was recorded under its
 * headings, whatever has been written above it since. */
struct error *twins_renumber(struct loaded_note *loaded_note, struct arena *arena,
                             struct vault *vault);
/* Whether the memory stands where its ledger knew of a twin, and so is not what the ledger is
 * about. */
bool twins_is_mistaken(struct arena *arena, const struct memory *memory);
