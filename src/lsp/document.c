#include "lsp/document.h"

#include "base/path.h"
#include "mcp/uri.h"
#include "note/link.h"
#include "note/note.h"
#include "note/splice.h"

#include <strings.h>

char *uri_of_path(struct arena *arena, const char *path)
{
    struct buffer uri = buffer_new(arena);

    buffer_add_text(&uri, "file://");
    for (const char *at = path; *at; at++)
        buffer_printf(&uri, is_alphanumeric(*at) || strchr("/._-~", *at) ? "%c" : "%%%02X",
                      (unsigned char)*at);
    return uri.data;
}

struct document *document_new(const char *uri, enum position_unit unit)
{
    struct arena *arena = arena_new();
    struct document *document = arena_alloc(arena, sizeof *document);

    *document = (struct document){.arena = arena,
                                  .uri = arena_strdup(arena, uri),
                                  .path = uri_to_path(arena, uri),
                                  .lines.unit = unit};
    document_set_text(document, span_of(""));
    return document;
}

void document_free(struct document *document)
{
    arena_free(document->text_arena);
    arena_free(document->arena);
}

struct document *document_find(struct document *first, struct arena *arena, const char *uri)
{
    const char *path = uri ? uri_to_path(arena, uri) : NULL;

    while (first && !(path ? text_equal(first->path, path) : text_equal(first->uri, uri)))
        first = first->next;
    return first;
}

static void splice_text(struct document *document, struct span text, struct splice splice)
{
    struct arena *arena = arena_new();

    text = splice_one(arena, text, splice);
    if ((document->out_of_step = text.length > NOTE_SIZE_LIMIT))
        text = span_of("");
    document->lines = lines_of(arena, text, document->lines.unit);
    arena_free(document->text_arena);
    document->text_arena = arena;
}

void document_set_text(struct document *document, struct span text)
{
    splice_text(document, text, (struct splice){0, 0, ""});
}

static void apply_change(struct document *document, const json_t *change)
{
    const json_t *range = json_object_get(change, "range");
    struct splice splice = {.text = json_get_text(change, "text")};

    if (splice.text && (!range || json_is_null(range)))
        document_set_text(document, span_of(splice.text));
    else if (splice.text && !document->out_of_step &&
             range_read(&splice.start, &splice.end, &document->lines, range))
        splice_text(document, document->lines.text, splice);
    else
        document->out_of_step = true;
}

void document_change(struct document *document, const json_t *changes)
{
    document->out_of_step |= !json_is_array(changes);
    for (size_t i = 0; i < json_array_size(changes); i++)
        apply_change(document, json_array_get(changes, i));
}
