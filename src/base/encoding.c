#include "base/encoding.h"

#include "base/text.h"

#include <iconv.h>
#include <string.h>

static bool convert(struct span *out, struct arena *arena, const char *to, const char *from,
                    struct span bytes)
{
    iconv_t converter = iconv_open(to, from);

    if ((intptr_t)converter == -1)
        return false;

    size_t unread = bytes.length, room = bytes.length * 3;
    char *input = (char *)bytes.data, *start = arena_alloc(arena, room + 1), *output = start;
    bool exact = iconv(converter, &input, &unread, &output, &room) == 0;

    iconv_close(converter);
    *out = (struct span){start, (size_t)(output - start)};
    return exact;
}

/* UTF-8 with a stray byte is still UTF-8. But Windows-1252 makes a whole sequence by accident where
 * a letter such as ß or É meets a closing quote, so only the sequences that it never makes decide
 * at once. */
static bool is_single_byte_text(struct span bytes)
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
    return strays && strays >= sequences;
}

static struct encoding detect(struct span bytes)
{
    static const struct encoding marked[] = {
        {NULL, "\xef\xbb\xbf"}, {"UTF-16LE", "\xff\xfe"}, {"UTF-16BE", "\xfe\xff"}};
    const char *start = bytes.data;

    for (size_t i = 0; i < COUNT_OF(marked); i++)
        if (span_starts_with(bytes, marked[i].bom))
            return marked[i];
    if (bytes.length >= 4 && !start[0] != !start[1] && !start[0] == !start[2] &&
        !start[1] == !start[3])
        return (struct encoding){start[0] ? "UTF-16LE" : "UTF-16BE", NULL};
    return (struct encoding){is_single_byte_text(bytes) ? "WINDOWS-1252" : NULL, NULL};
}

struct error *encoding_decode(struct span *out, struct encoding *found, struct arena *arena,
                              struct span bytes)
{
    struct encoding encoding = detect(bytes);

    bytes = span_slice(bytes, span_of(encoding.bom).length, bytes.length);
    if (!encoding.charset) {
        *out = (struct span){span_copy(arena, bytes), bytes.length};
    } else if (!convert(out, arena, "UTF-8", encoding.charset, bytes)) {
        if (text_starts_with(encoding.charset, "UTF-16"))
            return error_new(ERROR_INPUT, "damaged %s text; save it as UTF-8", encoding.charset);
        /* Windows-1252 leaves five bytes undefined; Latin-1 takes any. */
        encoding.charset = "ISO-8859-1";
        convert(out, arena, "UTF-8", encoding.charset, bytes);
    }
    if (memchr(out->data, 0, out->length))
        return error_new(ERROR_INPUT, "holds NUL bytes, so it is not text");
    if (found)
        *found = encoding;
    return NULL;
}

struct error *encoding_decode_as(struct span *out, struct encoding *found, struct arena *arena,
                                 struct span bytes, const char *charset)
{
    if (!charset || detect(bytes).bom)
        return encoding_decode(out, found, arena, bytes);
    if (!convert(out, arena, "UTF-8", charset, bytes))
        return error_new(ERROR_INPUT, "it is not %s text", charset);
    if (found)
        *found = (struct encoding){charset, NULL};
    return NULL;
}

bool encoding_is_known(const char *charset)
{
    iconv_t converter = iconv_open("UTF-8", charset);

    return (intptr_t)converter != -1 && iconv_close(converter) == 0;
}

/* Without a mark, the encoding is told from the bytes, and an edit could tip that. */
static bool reads_back(struct span bytes, struct encoding encoding, struct span text)
{
    struct encoding found = detect(bytes);

    if (encoding.bom || (!encoding.charset && !found.charset && !found.bom))
        return true;

    struct arena *scratch = arena_new();
    struct span read = {0};
    bool same =
        !error_failed(encoding_decode(&read, NULL, scratch, bytes)) && span_equal(read, text);

    arena_free(scratch);
    return same;
}

struct error *encoding_encode(struct span *out, struct arena *arena, struct encoding encoding,
                              struct span text)
{
    struct buffer bytes = buffer_new(arena);
    struct span encoded = text;

    if (encoding.charset && !convert(&encoded, arena, encoding.charset, "UTF-8", text))
        return error_new(ERROR_INPUT, "%s cannot hold the new text; save the file as UTF-8",
                         encoding.charset);
    buffer_add_text(&bytes, encoding.bom);
    buffer_add_span(&bytes, encoded);
    *out = buffer_span(&bytes);
    return reads_back(*out, encoding, text)
               ? NULL
               : error_new(
                     ERROR_INPUT,
                     "after this change it would read as another encoding; save the file as UTF-8");
}
