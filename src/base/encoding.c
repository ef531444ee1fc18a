#include "base/encoding.h"

#include "base/text.h"

#include <iconv.h>

/* Room for the worst growth: one byte to a few code points, and an encoding's closing sequence. */
enum { MOST_GROWTH = 4, CLOSING_BYTES = 16 };

static bool convert(struct span *out, struct arena *arena, const char *to, const char *from,
                    struct span bytes)
{
    iconv_t converter = iconv_open(to, from);

    if ((intptr_t)converter == -1)
        return false;

    size_t unread = bytes.length, room = bytes.length * MOST_GROWTH + CLOSING_BYTES;
    char *input = (char *)bytes.data, *start = arena_alloc(arena, room + 1), *output = start;
    bool exact = iconv(converter, &input, &unread, &output, &room) == 0 &&
                 iconv(converter, NULL, NULL, &output, &room) == 0;

    iconv_close(converter);
    *out = (struct span){start, (size_t)(output - start)};
    return exact;
}

static struct encoding marked_encoding(struct span bytes)
{
    static const struct encoding marked[] = {
        {NULL, "\xef\xbb\xbf"}, {"UTF-16LE", "\xff\xfe"}, {"UTF-16BE", "\xfe\xff"}};

    for (size_t i = 0; i < COUNT_OF(marked); i++)
        if (span_starts_with(bytes, marked[i].bom))
            return marked[i];
    return (struct encoding){0};
}

static size_t first_bad_line(struct span bytes)
{
    struct span line;
    size_t number = 1;

    while (span_next_line(&line, &bytes) && text_is_utf8(line))
        number++;
    return number;
}

struct error *encoding_decode_as(struct span *out, struct encoding *found, struct arena *arena,
                                 struct span bytes, const char *charset)
{
    bool is_declared_utf8 =
        text_equal_nocase(charset, "UTF-8") || text_equal_nocase(charset, "UTF8");
    struct encoding encoding = marked_encoding(bytes);
    struct span text;

    if (!encoding.bom && !is_declared_utf8)
        encoding.charset = charset;
    bytes = span_slice(bytes, span_of(encoding.bom).length, bytes.length);
    if (!encoding.charset)
        text = (struct span){span_copy(arena, bytes), bytes.length};
    else if (!convert(&text, arena, "UTF-8", encoding.charset, bytes))
        return error_new(ERROR_INPUT, "damaged %s text; save it as UTF-8", encoding.charset);
    if (memchr(text.data, 0, text.length))
        return error_new(ERROR_INPUT, "holds NUL bytes, so it is not text; save it as UTF-8");
    if (!encoding.charset && !is_declared_utf8 && !text_is_utf8(text))
        return error_new(ERROR_INPUT, "line %zu is not UTF-8; save it as UTF-8",
                         first_bad_line(text));
    *out = text;
    if (found)
        *found = encoding;
    return NULL;
}

struct error *encoding_decode(struct span *out, struct encoding *found, struct arena *arena,
                              struct span bytes)
{
    return encoding_decode_as(out, found, arena, bytes, NULL);
}

bool encoding_is_known(const char *charset)
{
    /* To iconv, no name means the locale's, and a slash asks it to drop characters. */
    if (!charset || !*charset || strchr(charset, '/'))
        return false;

    iconv_t converter = iconv_open("UTF-8", charset);

    return (intptr_t)converter != -1 && iconv_close(converter) == 0;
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
    return NULL;
}
