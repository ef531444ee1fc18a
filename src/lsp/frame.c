#include "lsp/frame.h"

#include <stdlib.h>
#include <strings.h>

#define LENGTH_FIELD "Content-Length:"
#define SUBSTITUTE "\\u001a"
#define REPLACEMENT "\\ufffd"

enum { LONGEST_LINE = 1024, KEPT_OF_LINE = 64, KEPT_AT_EACH_END = 4096, ESCAPE_LENGTH = 6 };

struct framer {
    char line[LONGEST_LINE + 1];
    size_t line_length;
    bool has_field, has_length, in_body;
    bool lost, told; /* there has been junk since the last good header, and it was reported */
    uint64_t length, taken;
    struct arena *arena; /* for one body */
    struct buffer body;
};

static void release(void *framer)
{
    arena_free(((struct framer *)framer)->arena);
}

struct framer *framer_new(struct arena *arena)
{
    struct framer *framer = arena_alloc(arena, sizeof *framer);

    arena_defer(arena, release, framer);
    return framer;
}

/* After a length that was too short, the next header follows the rest of the body on one line. */
static const char *find_length_field(const char *line)
{
    const char *found = NULL;

    for (; *line; line++)
        if (strncasecmp(line, LENGTH_FIELD, strlen(LENGTH_FIELD)) == 0)
            found = line;
    return found;
}

static void read_length(struct framer *framer, const char *value)
{
    value += strspn(value, " \t");

    size_t digits = strspn(value, "0123456789");

    framer->has_length = digits && digits < 19 && !span_trim(span_of(value + digits)).length;
    framer->length = framer->has_length ? strtoull(value, NULL, 10) : 0;
    framer->lost |= !framer->has_length;
}

static bool is_field(const char *line)
{
    size_t at = 0;

    while (is_alphanumeric(line[at]) || line[at] == '-')
        at++;
    return at && line[at] == ':';
}

static void end_header(struct framer *framer)
{
    framer->lost |= framer->has_field && !framer->has_length;
    if ((framer->in_body = framer->has_length)) {
        arena_free(framer->arena);
        framer->arena = arena_new();
        framer->body = buffer_new(framer->arena);
        framer->taken = 0;
    }
    framer->has_field = framer->has_length = false;
}

static void end_line(struct framer *framer)
{
    const char *line = framer->line;

    framer->line[framer->line_length] = '\0';
    framer->line_length = 0;
    if (!span_trim(span_of(line)).length) {
        end_header(framer);
        return;
    }

    const char *field = find_length_field(line);

    framer->has_field = true;
    framer->lost |= !is_field(line);
    if (field)
        read_length(framer, field + strlen(LENGTH_FIELD));
}

static void take_header_byte(struct framer *framer, char byte)
{
    if (byte == '\n') {
        end_line(framer);
        return;
    }
    if (framer->line_length == LONGEST_LINE) {
        memmove(framer->line, framer->line + LONGEST_LINE - KEPT_OF_LINE, KEPT_OF_LINE);
        framer->line_length = KEPT_OF_LINE;
        framer->lost = true;
    }
    framer->line[framer->line_length++] = (char)(byte ? byte : '?');
}

static void take_body(struct framer *framer, struct span *input)
{
    uint64_t missing = framer->length - framer->taken;
    size_t count = missing < input->length ? (size_t)missing : input->length;

    if (framer->length <= FRAME_LIMIT)
        buffer_add(&framer->body, input->data, count);
    for (size_t i = 0; framer->length > FRAME_LIMIT && i < count; i++)
        if (framer->taken + i < KEPT_AT_EACH_END || missing - i <= KEPT_AT_EACH_END)
            buffer_add_char(&framer->body, input->data[i]);
    framer->taken += count;
    *input = span_slice(*input, count, input->length);
}

bool framer_next(struct lsp_frame *out, struct framer *framer, struct span *input)
{
    while (!framer->in_body && input->length) {
        take_header_byte(framer, input->data[0]);
        *input = span_slice(*input, 1, input->length);
        if (framer->lost && !framer->told) {
            framer->told = true;
            *out = (struct lsp_frame){FRAME_JUNK, span_of("")};
            return true;
        }
    }
    if (!framer->in_body)
        return false;
    take_body(framer, input);
    if (framer->taken < framer->length)
        return false;
    framer->in_body = framer->lost = framer->told = false;
    *out = (struct lsp_frame){framer->length > FRAME_LIMIT ? FRAME_OVERSIZED : FRAME_MESSAGE,
                              buffer_span(&framer->body)};
    return true;
}

/* The code unit of the `\uXXXX` that `text` starts with, or -1. */
static long escaped_unit(struct span text)
{
    char digits[5] = {0};

    if (text.length < ESCAPE_LENGTH || !span_starts_with(text, "\\u"))
        return -1;
    memcpy(digits, text.data + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool is_surrogate(long unit, long first)
{
    return unit >= first && unit < first + 0x400;
}

/* The length of the next character or escape, and what must stand in for it, if anything. */
static size_t next_piece(const char **stand_in, struct span text)
{
    long unit = escaped_unit(text);
    struct span rest = text;

    *stand_in = NULL;
    if (is_surrogate(unit, 0xd800) &&
        is_surrogate(escaped_unit(span_slice(text, ESCAPE_LENGTH, text.length)), 0xdc00))
        return 2 * (size_t)ESCAPE_LENGTH;
    if (!unit || is_surrogate(unit, 0xd800) || is_surrogate(unit, 0xdc00))
        *stand_in = unit ? REPLACEMENT : SUBSTITUTE;
    if (unit >= 0)
        return ESCAPE_LENGTH;
    if (span_starts_with(text, "\\\\"))
        return 2;
    if (text_next_code_point(&rest) == 0xfffd && text.length - rest.length == 1)
        *stand_in = SUBSTITUTE;
    return text.length - rest.length;
}

struct error *frame_parse(json_t **out, struct arena *arena, struct span body)
{
    struct error *err = json_check_size(body);

    *out = NULL;
    if (err || !error_failed(json_parse(out, arena, body)))
        return err;

    struct buffer mended = buffer_new(arena);
    const char *stand_in;

    for (size_t at = 0, length; at < body.length; at += length) {
        length = next_piece(&stand_in, span_slice(body, at, body.length));
        buffer_add_span(&mended, stand_in ? span_of(stand_in) : span_slice(body, at, at + length));
    }
    return json_parse(out, arena, buffer_span(&mended));
}

void frame_write(struct buffer *output, struct arena *arena, const json_t *message)
{
    struct span body = span_of(json_format(arena, message));

    buffer_printf(output, LENGTH_FIELD " %zu\r\n\r\n", body.length);
    buffer_add_span(output, body);
}
