/* Format 1 guessed encodings. Its stamps are tied to the words that it read, so its vaults are read
 * as it read them, until the migration has written that down as rules. */
#include "base/encoding.h"

#include "base/text.h"

/* Otherwise it was UTF-8 with stray bytes. */
static bool was_single_byte_text(struct span bytes)
{
    size_t strays = 0, sequences = 0;

    while ((bytes = span_slice(bytes, text_ascii_length(bytes), bytes.length)).length) {
        struct span before = bytes;

        text_next_code_point(&bytes);
        if (before.length - bytes.length == 1)
            strays++;
        else if (strchr("\xc2\xc3\xc4\xc5\xe2\xef\xf0", *before.data))
            return false;
        else
            sequences++;
    }
    return strays >= sequences;
}

const char *encoding_in_format_1(struct span bytes)
{
    static const char undefined_in_1252[] = "\x81\x8d\x8f\x90\x9d";
    const char *start = bytes.data;

    if (span_starts_with(bytes, "\xff\xfe") || span_starts_with(bytes, "\xfe\xff"))
        return NULL;
    if (bytes.length >= 4 && !start[0] != !start[1] && !start[0] == !start[2] &&
        !start[1] == !start[3])
        return start[0] ? "UTF-16LE" : "UTF-16BE";
    if (!bytes.length || memchr(start, 0, bytes.length) || text_is_utf8(bytes))
        return NULL;
    if (span_starts_with(bytes, "\xef\xbb\xbf") || !was_single_byte_text(bytes))
        return "UTF-8";
    for (const char *byte = undefined_in_1252; *byte; byte++)
        if (memchr(start, *byte, bytes.length))
            return "ISO-8859-1";
    return "WINDOWS-1252";
}
