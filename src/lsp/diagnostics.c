#include "anchor/saved.h"
#include "base/clock.h"
#include "base/hash.h"
#include "index/lookup.h"
#include "index/resident.h"
#include "lsp/remarks.h"
#include "lsp/session.h"
#include "query/conflicts.h"

enum {
    MOST_DIAGNOSTICS = 1000,
    SLICE_MS = 100,
    LOOK_EVERY_MS = 1000,
    /* Where files cannot be watched a look takes longer, so the next waits this many times as long.
     */
    REST_FOR_LOOK = 50,
};

static void publish(struct exchange *exchange, struct document *document, json_t *diagnostics)
{
    json_t *params = json_pack("{sosIsO}", "uri", json_text(document->uri), "version",
                               document->version, "diagnostics", diagnostics);
    uint64_t hash = hash_quick(span_of(json_format(exchange->arena, params)), 0) | 1;

    if (hash != document->published)
        send_notification(exchange, "textDocument/publishDiagnostics", params);
    else
        json_decref(params);
    document->published = hash;
    document->published_version = document->version;
}

void diagnostics_clear(struct exchange *exchange, struct document *document)
{
    if (document->published)
        publish(exchange, document, json_new_array(exchange->arena));
    document->published = 0;
}

static json_t *diagnostic_json(struct open_note *view, struct exchange *exchange,
                               const struct remark *remark)
{
    json_t *diagnostic =
        json_pack("{sosissssso}", "range", view_range(view->document, remark->start, remark->end),
                  "severity", (int)remark->weight, "source", "doxa", "code", remark->code,
                  "message", json_text(remark->message));

    if (remark->related && exchange->server->client.related)
        json_object_set_new(
            diagnostic, "relatedInformation",
            json_pack("[{soso}]", "location", view_location(view, exchange, remark->related),
                      "message",
                      json_text(text_one_line(exchange->arena, remark->related->text, 200))));
    return diagnostic;
}

/* Marks the vault's documents if anything that their diagnostics rest on has changed. */
static void notice_changes(struct exchange *exchange, struct held_vault *held, struct vault *vault)
{
    const char *settings = json_format(exchange->arena, vault->settings.all);
    bool known = conflicts_are_known(vault);
    uint64_t signature =
        hash_quick(span_of(settings), index_signature(vault->index) +
                                          saved_world_signature(saved_of_vault(vault)) +
                                          (uint64_t)vault->today * 2 + known);

    /* A copy of the index in memory may not last until the next slice. */
    held->is_comparing = !known && !vault->index->private;
    if (signature == held->signature)
        return;
    held->signature = signature;
    for (struct document *each = exchange->server->documents; each; each = each->next)
        each->awaits_remarks |= each->vault == held && !held->is_comparing;
}

static struct error *refresh(struct exchange *exchange, struct held_vault *held,
                             struct vault *vault)
{
    struct error *err = index_fresh(vault);

    held->is_comparing = false;
    if (!err && !(err = conflicts_catch_up(vault, SLICE_MS)))
        notice_changes(exchange, held, vault);
    return err;
}

static struct error *diagnose(struct exchange *exchange, struct document *document)
{
    json_t *diagnostics = json_new_array(exchange->arena);
    struct remarks remarks;
    struct open_note view;
    struct error *err = view_open(&view, exchange, document);

    if (err || !view.document) {
        diagnostics_clear(exchange, document);
        return err || !document->vault
                   ? err
                   : error_new(ERROR_INPUT,
                               "lost track of %s, or it is over 16 MiB; save it, or open it again",
                               document->path);
    }
    if ((err = refresh(exchange, document->vault, view.note_cache.vault)))
        return err;
    /* After a save, what was said stays until the conflicts are known again. */
    if (document->vault->is_comparing && document->published &&
        document->published_version == document->version)
        return NULL;
    if ((err = draft_load(&view.loaded_note, &view.note_cache, view.draft)) ||
        (err = remark_on_draft(&remarks, &view.note_cache, view.loaded_note))) {
        diagnostics_clear(exchange, document);
        return err;
    }
    for (size_t i = 0; i < remarks.count && i < MOST_DIAGNOSTICS; i++)
        json_array_append_new(diagnostics, diagnostic_json(&view, exchange, &remarks.items[i]));
    publish(exchange, document, diagnostics);
    return NULL;
}

/* A vault that cannot be read says so through its documents. */
static void look_at(struct lsp_server *server, struct held_vault *held, struct buffer *output)
{
    struct exchange exchange = {.server = server, .arena = arena_new(), .output = output};
    struct vault *vault;

    held->is_comparing = false;
    if (error_failed(resident_open(&vault, exchange.arena, held->resident)) ||
        error_failed(refresh(&exchange, held, vault))) {
        for (struct document *each = server->documents; each; each = each->next)
            each->awaits_remarks |= each->vault == held && held->signature;
        held->signature = 0;
    }
    arena_free(exchange.arena);
}

static struct document *next_awaiting(const struct lsp_server *server)
{
    struct document *document = server->documents;

    while (document && !document->awaits_remarks)
        document = document->next;
    return document;
}

int lsp_patience(const struct lsp_server *server)
{
    int64_t wait = server->next_look_at_ms - clock_elapsed_ms();
    bool has_notes = false;

    if (next_awaiting(server))
        return server->pause_ms;
    for (const struct document *each = server->documents; each; each = each->next) {
        has_notes |= each->vault != NULL;
        wait = each->vault && each->vault->is_comparing ? 0 : wait;
    }
    if (!has_notes)
        return -1;
    return wait > 0 ? (int)wait : 0;
}

void lsp_work(struct lsp_server *server, struct buffer *output)
{
    struct document *document = next_awaiting(server);
    int64_t started = clock_elapsed_ms();

    server->pause_ms = 0;
    if (document) {
        struct exchange exchange = {.server = server, .arena = arena_new(), .output = output};

        complain_once(&exchange, diagnose(&exchange, document));
        document->awaits_remarks = false;
        arena_free(exchange.arena);
        server->next_look_at_ms = clock_elapsed_ms() + LOOK_EVERY_MS;
        return;
    }

    bool was_comparing = false;

    for (struct held_vault *held = server->vaults; held; held = held->next) {
        was_comparing |= held->is_comparing;
        look_at(server, held, output);
    }

    int64_t now = clock_elapsed_ms(), spent = was_comparing ? 0 : now - started;

    server->next_look_at_ms =
        now + LOOK_EVERY_MS + (spent < SLICE_MS ? spent : SLICE_MS) * REST_FOR_LOOK;
}
