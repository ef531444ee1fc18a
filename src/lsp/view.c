#include "base/path.h"
#include "index/index.h"
#include "index/resident.h"
#include "lsp/session.h"
#include "vault/project.h"

#define BOM "\xef\xbb\xbf"

static size_t bom_length(const struct document *document)
{
    return span_starts_with(document->lines.text, BOM) ? strlen(BOM) : 0;
}

struct span document_draft(const struct document *document)
{
    return span_slice(document->lines.text, bom_length(document), document->lines.text.length);
}

bool view_offset(size_t *out, const struct document *document, const json_t *position)
{
    if (!position_read(out, &document->lines, position))
        return false;
    *out -= *out ? bom_length(document) : 0;
    return true;
}

json_t *view_range(const struct document *document, size_t start, size_t end)
{
    return range_json(&document->lines, start + bom_length(document), end + bom_length(document));
}

struct document *named_document(const struct exchange *exchange, const json_t *params)
{
    return document_find(exchange->server->documents, exchange->arena,
                         json_get_text(json_object_get(params, "textDocument"), "uri"));
}

static bool is_in_use(const struct lsp_server *server, const struct held_vault *held)
{
    for (const struct document *document = server->documents; document; document = document->next)
        if (document->vault == held)
            return true;
    return false;
}

void release_idle_vaults(struct lsp_server *server)
{
    for (struct held_vault **link = &server->vaults, *held; (held = *link);) {
        if (is_in_use(server, held)) {
            link = &held->next;
        } else {
            *link = held->next;
            arena_free(held->arena);
        }
    }
}

/* A vault stays held after its last document closes, since another note of it tends to follow. */
static struct held_vault *hold(struct lsp_server *server, const char *folder)
{
    struct held_vault *held = server->vaults;

    while (held && !text_equal(held->folder, folder))
        held = held->next;
    if (held)
        return held;
    release_idle_vaults(server);

    struct arena *arena = arena_new();

    held = arena_alloc(arena, sizeof *held);
    *held = (struct held_vault){server->vaults, arena, arena_strdup(arena, folder),
                                .resident = resident_new(arena, folder, NULL)};
    return server->vaults = held;
}

struct error *view_open(struct open_note *out, struct exchange *exchange, struct document *document)
{
    struct arena *arena = exchange->arena;
    const char *path = document && document->path ? path_resolve(arena, document->path) : NULL;
    const char *folder =
        path ? project_nearest_with(arena, path_parent(arena, path), VAULT_CONFIG) : NULL;
    struct vault *vault;
    struct error *err;

    *out = (struct open_note){0};
    if (document)
        document->vault = NULL;
    if (!folder)
        return NULL;
    document->vault = hold(exchange->server, folder);
    if ((err = resident_open(&vault, arena, document->vault->resident)))
        return err;
    path = path_within(path, vault->folder);
    /* The file that a note links to is a note too, as only a look at the files can tell. */
    if (path && !vault_is_note(vault, path) && text_ends_with(text_lower(arena, path), ".md") &&
        (err = index_fresh(vault)))
        return err;
    if (!path || !vault_is_note(vault, path))
        document->vault = NULL;
    else if (!document->out_of_step)
        *out = (struct open_note){.document = document,
                                  .note_cache = {.arena = arena, .vault = vault},
                                  .draft = {path, document_draft(document)}};
    return NULL;
}

struct error *view_load(struct open_note *view)
{
    struct error *err = index_fresh(view->note_cache.vault);

    return err ? err : draft_load(&view->loaded_note, &view->note_cache, view->draft);
}

/* A note as the editor shows it, or would once it opened it. */
struct shown {
    const char *uri;
    struct document *document; /* NULL unless it is open */
    const struct note *note;
    struct lines lines; /* if it is not open */
};

static struct document *open_at(struct exchange *exchange, const char *path)
{
    struct document *document = exchange->server->documents;

    while (document && !(document->vault && !document->out_of_step &&
                         text_equal(path_resolve(exchange->arena, document->path), path)))
        document = document->next;
    return document;
}

static const struct shown *as_shown(struct open_note *view, struct exchange *exchange,
                                    const struct loaded_note *loaded_note)
{
    struct arena *arena = exchange->arena;
    const char *path = vault_path(arena, view->note_cache.vault, loaded_note->path);
    bool is_own = text_equal(loaded_note->path, view->draft.path);
    struct shown *shown = map_get(&view->shown, loaded_note->path);

    if (shown)
        return shown;
    map_put(&view->shown, arena, loaded_note->path, shown = arena_alloc(arena, sizeof *shown));
    shown->document = is_own ? view->document : open_at(exchange, path);
    shown->uri = shown->document ? shown->document->uri : uri_of_path(arena, path);
    shown->note = is_own ? &view->loaded_note->note : &loaded_note->note;
    if (!shown->document) {
        shown->lines = lines_of(arena, loaded_note->note.text, exchange->server->client.unit);
    } else if (!span_equal(document_draft(shown->document), shown->note->text)) {
        struct note *edited = arena_alloc(arena, sizeof *edited);

        note_parse(edited, arena, document_draft(shown->document));
        shown->note = edited;
    }
    return shown;
}

static const struct claim *same_claim(const struct note *note, const struct memory *memory)
{
    if (note == &memory->loaded_note->note)
        return memory->claim;
    ARRAY_EACH (claim, &note->claims)
        if (text_equal(claim->text_hash, memory->text_hash))
            return claim;
    return NULL;
}

json_t *view_location(struct open_note *view, struct exchange *exchange,
                      const struct memory *memory)
{
    const struct shown *shown = as_shown(view, exchange, memory->loaded_note);
    const struct claim *claim = same_claim(shown->note, memory);
    size_t start = claim ? claim->start : shown->note->body_start, end = claim ? claim->end : start;

    return json_pack("{soso}", "uri", json_text(shown->uri), "range",
                     shown->document ? view_range(shown->document, start, end)
                                     : range_json(&shown->lines, start, end));
}
