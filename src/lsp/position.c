#include "lsp/position.h"

struct lines lines_of(struct arena *arena, struct span text, enum position_unit unit)
{
    struct lines lines = {.text = text, .unit = unit};

    ARRAY_PUSH(arena, &lines, 0);
    for (size_t at = 0; at < text.length; at++)
        if (text.data[at] == '\n' ||
            (text.data[at] == '\r' && (at + 1 == text.length || text.data[at + 1] != '\n')))
            ARRAY_PUSH(arena, &lines, at + 1);
    return lines;
}

/* Takes a character off `rest`, and gives its width. */
static size_t take_character(struct span *rest, enum position_unit unit)
{
    size_t before = rest->length;
    int32_t code_point = text_next_code_point(rest);

    if (unit == UNIT_UTF8)
        return before - rest->length;
    return code_point > 0xffff ? 2 : 1;
}

static bool read_count(size_t *out, const json_t *position, const char *key)
{
    const json_t *value = json_object_get(position, key);
    double number = json_number_value(value);

    /* JavaScript clients say "the end of the line" with the largest number that they have. */
    *out = number >= 0 && number < INT32_MAX ? (size_t)number : INT32_MAX;
    return json_is_number(value) && number >= 0;
}

bool position_read(size_t *out, const struct lines *lines, const json_t *position)
{
    size_t number, character;

    if (!read_count(&number, position, "line") || !read_count(&character, position, "character"))
        return false;
    *out = number < lines->count ? lines->items[number] : lines->text.length;

    struct span rest = span_slice(lines->text, *out, lines->text.length);

    for (size_t width = 0; rest.length && rest.data[0] != '\n' && rest.data[0] != '\r' &&
                           (width += take_character(&rest, lines->unit)) <= character;)
        *out = lines->text.length - rest.length;
    return true;
}

bool range_read(size_t *start, size_t *end, const struct lines *lines, const json_t *range)
{
    return position_read(start, lines, json_object_get(range, "start")) &&
           position_read(end, lines, json_object_get(range, "end")) && *start <= *end;
}

static json_t *position_json(const struct lines *lines, size_t offset)
{
    size_t line = 0, character = 0;

    for (size_t beyond = lines->count; beyond - line > 1;) {
        size_t middle = (line + beyond) / 2;

        *(lines->items[middle] <= offset ? &line : &beyond) = middle;
    }
    for (struct span rest = span_slice(lines->text, lines->items[line], offset); rest.length;)
        character += take_character(&rest, lines->unit);
    return json_pack("{sIsI}", "line", (json_int_t)line, "character", (json_int_t)character);
}

json_t *range_json(const struct lines *lines, size_t start, size_t end)
{
    return json_pack("{soso}", "start", position_json(lines, start), "end",
                     position_json(lines, end));
}
