#include "note/edit.h"
#include "note/splice.h"

static bool has_gained(const struct note *after, const struct note *before,
                       const struct strings *texts, size_t count)
{
    size_t old = before->claims.count;

    if (after->claims.count != old + count)
        return false;
    for (size_t i = 0; i < old + count; i++)
        if (!text_equal(after->claims.items[i].text,
                        i < old ? before->claims.items[i].text : texts->items[i - old]))
            return false;
    return true;
}

/* Adds what note_append would put after `end`. */
static bool add_spelling(struct buffer *into, const struct note *end, const char *text)
{
    struct arena *scratch = arena_new();
    struct note longer;
    bool fits = !error_failed(note_append(&longer, scratch, end, text));

    if (fits)
        buffer_add_span(into, span_slice(longer.text, end->text.length, longer.text.length));
    arena_free(scratch);
    return fits;
}

/* How each claim is spelt is worked out on the note's last line alone, and checked on the whole. */
void note_append_more(struct note *note, struct arena *arena, const struct strings *texts)
{
    if (!texts->count)
        return;

    size_t last_line = line_start(note->text, note->claims.items[note->claims.count - 1].start);
    struct buffer text = buffer_new(arena);
    struct note end, edited;
    size_t count = 0;

    note_parse(&end, arena, span_slice(note->text, last_line, note->text.length));
    buffer_add_span(&text, note->text);
    while (count < texts->count && add_spelling(&text, &end, texts->items[count]))
        count++;
    edited = note_reread(arena, note, buffer_span(&text));
    if (has_gained(&edited, note, texts, count))
        *note = edited;
}
