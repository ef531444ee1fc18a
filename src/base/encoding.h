/* Files to UTF-8, and back to the same bytes. An encoding is declared, and never guessed. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* All zeros is plain UTF-8. */
struct encoding {
    const char *charset; /* iconv's name, or NULL for UTF-8 */
    const char *bom;     /* the mark that the file began with, or NULL */
};

/* Reads UTF-8, or what a byte order mark declares, and fails on anything else and on NUL. `out` is
 * terminated and has no mark. `found` may be NULL. */
struct error *encoding_decode(struct span *out, struct encoding *found, struct arena *arena,
                              struct span bytes);
/* The same for a file whose `charset` is declared, under any name that iconv knows, or NULL if it
 * is not. A byte order mark wins. Text that is declared to be UTF-8 may hold stray bytes. */
struct error *encoding_decode_as(struct span *out, struct encoding *found, struct arena *arena,
                                 struct span bytes, const char *charset);
/* Whether iconv can read text in an encoding of this name. */
bool encoding_is_known(const char *charset);
/* Fails if the encoding has no way to write one of the characters. */
struct error *encoding_encode(struct span *out, struct arena *arena, struct encoding encoding,
                              struct span text);

/* What format 1 took these bytes for, as a name to declare; NULL if they need no declaration. It is
 * only for reading what format 1 stored. */
const char *encoding_in_format_1(struct span bytes);
