/* Files as people save them, to UTF-8 and back to the same bytes. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* All zeros is plain UTF-8. */
struct encoding {
    const char *charset; /* iconv's name, or NULL for UTF-8 */
    const char *bom;     /* the mark that the file began with, or NULL */
};

/* `out` is terminated and has no BOM. Fails on bytes that are not text. `found` may be NULL. */
struct error *encoding_decode(struct span *out, struct encoding *found, struct arena *arena,
                              struct span bytes);
/* The same for a file whose `charset` is declared, under any name that iconv knows. NULL means
 * UTF-8, and a byte order mark wins over either. */
struct error *encoding_decode_as(struct span *out, struct encoding *found, struct arena *arena,
                                 struct span bytes, const char *charset);
/* Whether iconv can read text in an encoding of this name. */
bool encoding_is_known(const char *charset);
/* Fails if the encoding has no way to write one of the characters, or the bytes would not read
 * back. */
struct error *encoding_encode(struct span *out, struct arena *arena, struct encoding encoding,
                              struct span text);
