/* The hashes that tie a stamp or a ledger entry to the words that it was made for. */
#pragma once

#include "base/text.h"

enum { TEXT_HASH_DIGITS = 8 };

struct note;

/* Folded markdown without what only spells it: emphasis marks, escapes, the padding of table
 * cells, no-break spaces and the way that accents are stored. Code spans and links keep their
 * marks. May return `text` itself. */
const char *text_as_rendered(struct arena *arena, const char *text);

/* The hash of text_as_rendered, so every spelling of the same words has the same one. */
char *text_hash_of(struct arena *arena, const char *text);
/* The hash of the very bytes, which is what format 1 stored. Ledgers keep those for ever. */
char *text_hash_as_typed(struct arena *arena, const char *text);

/* The hash of the first `count` of a note's prose claims. With one, it is that claim's. */
const char *note_hash_of_first(struct arena *arena, const struct note *note, size_t count);
/* The hash of all of them. A note that has none is known by its other text. */
const char *note_text_hash(struct arena *arena, const struct note *note);
/* How many prose claims, from the first, `text_hash` was made for. Those that were appended since
 * are not among them. 0 if it fits none. */
size_t note_hash_extent(struct arena *arena, const struct note *note, const char *text_hash);
/* If format 1 would have made `stored` for one of the note's claims, or for the note or its
 * beginning, today's hash of the same words. Otherwise `stored`. */
const char *note_update_hash(struct arena *arena, const struct note *note, const char *stored);
/* What format 1 had for note_text_hash. */
const char *note_hash_as_typed(struct arena *arena, const struct note *note);
