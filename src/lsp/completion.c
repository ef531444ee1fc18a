#include "lsp/session.h"
#include "lsp/stamp_completion.h"

enum { KIND_PROPERTY = 10, KIND_VALUE = 12 };

struct error *answer_completion(json_t **out, struct exchange *exchange)
{
    struct document *document = named_document(exchange, exchange->params);
    struct stamp_cursor cursor;
    struct open_note view;
    size_t offset;
    struct error *err;

    if (!document)
        return NULL;
    if (!view_offset(&offset, document, json_object_get(exchange->params, "position")))
        return refusal(exchange, LSP_INVALID_PARAMETERS, "expected a position");
    /* This is asked at nearly every key, and nearly always ends here. */
    if (!stamp_cursor_find(&cursor, exchange->arena, document_draft(document), offset))
        return NULL;
    if ((err = view_open(&view, exchange, document)) || !view.document)
        return err;

    struct completions found =
        complete_stamp(exchange->arena, view.note_cache.vault, &cursor, view.draft.text);

    *out = json_new_array(exchange->arena);
    ARRAY_EACH (completion, &found) {
        json_t *item = json_pack(
            "{sosisos{soso}}", "label", json_text(completion->word), "kind",
            cursor.key ? KIND_VALUE : KIND_PROPERTY, "sortText",
            json_sprintf("%03zu", (size_t)(completion - found.items)), "textEdit", "range",
            view_range(document, cursor.start, cursor.end), "newText", json_text(completion->text));

        json_set_present(item, "detail", completion->meaning);
        json_array_append_new(*out, item);
    }
    return NULL;
}
