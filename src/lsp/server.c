#include "base/file.h"
#include "base/hash.h"
#include "lsp/frame.h"
#include "lsp/session.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

extern const char data_lsp_capabilities_json[];

/* Diagnostics wait for a pause in the typing. */
enum { TYPING_PAUSE_MS = 150 };

static void send_message(struct exchange *exchange, json_t *message)
{
    json_set_text(message, "jsonrpc", "2.0");
    frame_write(exchange->output, exchange->arena, json_own(exchange->arena, message));
}

void send_notification(struct exchange *exchange, const char *method, json_t *params)
{
    send_message(exchange, json_pack("{ssso}", "method", method, "params", params));
}

void send_request(struct exchange *exchange, const char *method, json_t *params)
{
    send_message(exchange, json_pack("{sIssso}", "id", ++exchange->server->last_request, "method",
                                     method, "params", params));
}

static void send_error(struct exchange *exchange, json_t *id, enum lsp_code code, const char *text)
{
    send_message(exchange, json_pack("{sO?s{siso}}", "id", id, "error", "code", (int)code,
                                     "message", json_text(text)));
}

void show_message(struct exchange *exchange, enum message_type type, const char *text)
{
    const char *message =
        arena_printf(exchange->arena, "doxa: %s", text_printable(exchange->arena, text, false));

    send_notification(exchange, "window/showMessage",
                      json_pack("{siso}", "type", (int)type, "message", json_text(message)));
}

void complain_once(struct exchange *exchange, struct error *err)
{
    if (!err)
        return;

    uint64_t hash = hash_quick(span_of(err->message), 0);

    if (hash != exchange->server->last_complaint)
        show_message(exchange, MESSAGE_ERROR, err->message);
    exchange->server->last_complaint = hash;
    error_free(err);
}

struct error *refusal(struct exchange *exchange, enum lsp_code code, const char *message)
{
    exchange->code = code;
    return error_new(ERROR_INPUT, "%s", message);
}

static bool lists(struct arena *arena, const json_t *value, const char *path, const char *word)
{
    struct strings words = json_strings(arena, json_at_path(arena, value, path));

    return strings_contain(&words, word);
}

static struct abilities read_abilities(struct arena *arena, const json_t *all)
{
    const json_t *actions = json_at_path(arena, all, "textDocument.codeAction");

    return (struct abilities){
        .unit = lists(arena, all, "general.positionEncodings", "utf-8") ? UNIT_UTF8 : UNIT_UTF16,
        .markdown = lists(arena, all, "textDocument.hover.contentFormat", "markdown"),
        .related = json_is_true(
            json_at_path(arena, all, "textDocument.publishDiagnostics.relatedInformation")),
        .versioned_edits =
            json_is_true(json_at_path(arena, all, "workspace.workspaceEdit.documentChanges")),
        .applies_edits = json_is_true(json_at_path(arena, all, "workspace.applyEdit")),
        .actions = json_is_object(json_at_path(arena, actions, "codeActionLiteralSupport")),
        .resolves_edits = json_is_true(json_at_path(arena, actions, "dataSupport")) &&
                          lists(arena, actions, "resolveSupport.properties", "edit"),
        .disabled_actions = json_is_true(json_at_path(arena, actions, "disabledSupport"))};
}

static struct error *answer_initialize(json_t **out, struct exchange *exchange)
{
    struct lsp_server *server = exchange->server;
    json_t *capabilities;
    struct error *err =
        json_parse(&capabilities, exchange->arena, span_of(data_lsp_capabilities_json));

    if (err)
        return err;
    server->phase = PHASE_RUNNING;
    server->client =
        read_abilities(exchange->arena, json_object_get(exchange->params, "capabilities"));
    json_set_text(capabilities, "positionEncoding",
                  server->client.unit == UNIT_UTF8 ? "utf-8" : "utf-16");
    /* The protocol allows options only for a client that knows actions from commands. */
    if (!server->client.actions)
        json_object_del(capabilities, "codeActionProvider");
    *out = json_own(exchange->arena,
                    json_pack("{sOs{ssss}}", "capabilities", capabilities, "serverInfo", "name",
                              "doxa", "version", server->version));
    return NULL;
}

static void close_all(void *resource)
{
    struct lsp_server *server = resource;

    for (struct document *document; (document = server->documents);) {
        server->documents = document->next;
        document_free(document);
    }
    release_idle_vaults(server);
}

static struct error *answer_shutdown(json_t **out, struct exchange *exchange)
{
    (void)out;
    exchange->server->phase = PHASE_SHUT_DOWN;
    close_all(exchange->server);
    return NULL;
}

static const struct {
    const char *method;
    struct error *(*answer)(json_t **out, struct exchange *exchange);
} requests[] = {
    {"initialize", answer_initialize},
    {"shutdown", answer_shutdown},
    {"textDocument/hover", answer_hover},
    {"textDocument/definition", answer_definition},
    {"textDocument/completion", answer_completion},
    {"textDocument/codeAction", answer_actions},
    {"codeAction/resolve", answer_resolve},
    {"workspace/executeCommand", answer_command},
};

static struct error *answer(json_t **out, struct exchange *exchange, const char *method)
{
    bool opens = text_equal(method, "initialize"), is_new = exchange->server->phase == PHASE_NEW;

    if (is_new && !opens)
        return refusal(exchange, LSP_NOT_INITIALIZED, "send 'initialize' first");
    if (exchange->server->phase == PHASE_SHUT_DOWN)
        return refusal(exchange, LSP_INVALID_REQUEST, "the server has been shut down");
    if (opens && !is_new)
        return refusal(exchange, LSP_INVALID_REQUEST, "'initialize' may be sent only once");
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (text_equal(requests[i].method, method))
            return requests[i].answer(out, exchange);
    return refusal(exchange, LSP_NO_SUCH_METHOD, "no such method");
}

static void take_request(struct exchange *exchange, json_t *id, const char *method)
{
    json_t *result = NULL;
    struct error *err = answer(&result, exchange, method);

    if (err)
        send_error(exchange, id, exchange->code ? exchange->code : LSP_REQUEST_FAILED,
                   err->message);
    else
        send_message(exchange, json_pack("{sOsO?}", "id", id, "result", result));
    error_free(err);
}

static void note_edit(struct exchange *exchange, struct document *document, int pause_ms)
{
    const json_t *version = json_at_path(exchange->arena, exchange->params, "textDocument.version");

    if (json_is_integer(version))
        document->version = json_integer_value(version);
    document->awaits_remarks = true;
    exchange->server->pause_ms = pause_ms;
}

static void take_open(struct exchange *exchange, struct document *document)
{
    struct lsp_server *server = exchange->server;
    const json_t *item = json_object_get(exchange->params, "textDocument");
    const char *uri = json_get_text(item, "uri"), *text = json_get_text(item, "text");

    if (!uri || !text)
        return;
    if (!document) {
        document = document_new(uri, server->client.unit);
        document->next = server->documents;
        server->documents = document;
    }
    document_set_text(document, span_of(text));
    document->published = 0;
    note_edit(exchange, document, 0);
}

/* Once it is saved, the file says what the editor holds. */
static void take_save(struct exchange *exchange, struct document *document)
{
    struct span bytes, text;

    if (document->out_of_step && document->vault &&
        !error_failed(file_read(&bytes, exchange->arena, document->path, NOTE_SIZE_LIMIT)) &&
        !error_failed(encoding_decode(&text, NULL, exchange->arena, bytes)))
        document_set_text(document, text);
    note_edit(exchange, document, 0);
}

static void take_close(struct exchange *exchange, struct document *document)
{
    struct document **link = &exchange->server->documents;

    diagnostics_clear(exchange, document);
    while (*link != document)
        link = &(*link)->next;
    *link = document->next;
    document_free(document);
}

static void take_notification(struct exchange *exchange, const char *method)
{
    struct document *document = named_document(exchange, exchange->params);

    exchange->server->has_exited = text_equal(method, "exit");
    if (exchange->server->phase == PHASE_RUNNING && text_equal(method, "textDocument/didOpen")) {
        take_open(exchange, document);
    } else if (document && text_equal(method, "textDocument/didChange")) {
        document_change(document, json_object_get(exchange->params, "contentChanges"));
        note_edit(exchange, document, TYPING_PAUSE_MS);
    } else if (document && text_equal(method, "textDocument/didSave")) {
        take_save(exchange, document);
    } else if (document && text_equal(method, "textDocument/didClose")) {
        take_close(exchange, document);
    }
}

static void take_message(struct exchange *exchange, const json_t *message)
{
    const char *method = json_get_text(message, "method");
    json_t *id = json_object_get(message, "id");
    bool is_id = json_is_integer(id) || json_is_string(id);

    exchange->params = json_object_get(message, "params");
    /* The client's answer to an edit needs none. */
    if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
        return;
    if (!method || (id && !is_id) || !text_equal(json_get_text(message, "jsonrpc"), "2.0"))
        send_error(exchange, is_id ? id : NULL, LSP_INVALID_REQUEST, "not a JSON-RPC 2.0 request");
    else if (id)
        take_request(exchange, id, method);
    else
        take_notification(exchange, method);
}

/* An edit worked out for the wrong text would damage a note. If it is not plain which document an
 * unreadable change was for, it could have been any. */
static void doubt_documents(struct lsp_server *server, struct span unread)
{
    bool is_named = false;

    if (!span_contains(unread, "didChange"))
        return;
    for (struct document *document = server->documents; document; document = document->next)
        is_named |= span_contains(unread, document->uri);
    for (struct document *document = server->documents; document; document = document->next)
        if (!is_named || span_contains(unread, document->uri))
            document->out_of_step = document->awaits_remarks = true;
}

static void take_frame(struct exchange *exchange, struct lsp_frame frame)
{
    json_t *message = NULL;

    if (frame.kind == FRAME_JUNK) {
        send_error(exchange, NULL, LSP_PARSE_ERROR, "expected a header with a Content-Length");
    } else if (frame.kind == FRAME_OVERSIZED) {
        send_error(exchange, NULL, LSP_INVALID_REQUEST, "a message is over the limit of 16 MiB");
    } else {
        const char *cause =
            error_take(exchange->arena, frame_parse(&message, exchange->arena, frame.body));

        if (cause)
            send_error(exchange, NULL, LSP_PARSE_ERROR, cause);
    }
    if (message)
        take_message(exchange, message);
    else
        doubt_documents(exchange->server, frame.body);
}

struct lsp_server *lsp_new(struct arena *arena, const char *version)
{
    struct lsp_server *server = arena_alloc(arena, sizeof *server);

    *server = (struct lsp_server){.version = version, .framer = framer_new(arena)};
    arena_defer(arena, close_all, server);
    return server;
}

void lsp_receive(struct lsp_server *server, struct span bytes, struct buffer *output)
{
    struct lsp_frame frame;

    while (!server->has_exited && framer_next(&frame, server->framer, &bytes)) {
        struct exchange exchange = {.server = server, .arena = arena_new(), .output = output};

        take_frame(&exchange, frame);
        arena_free(exchange.arena);
    }
}

bool lsp_was_shut_down(const struct lsp_server *server)
{
    return server->phase == PHASE_SHUT_DOWN;
}

/* Reads what has come, or after a silence does some work. */
static struct error *take_turn(bool *ended, struct lsp_server *server, int input,
                               struct buffer *output)
{
    char block[64 * KIB];
    int ready = poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, lsp_patience(server));
    ssize_t count = ready > 0 ? read(input, block, sizeof block) : ready;

    if (count < 0)
        return errno == EINTR || errno == EAGAIN ? NULL
                                                 : error_errno("cannot read from the editor");
    if (ready)
        lsp_receive(server, (struct span){block, (size_t)count}, output);
    else
        lsp_work(server, output);
    *ended = server->has_exited || (ready && !count);
    return NULL;
}

struct error *lsp_serve(struct lsp_server *server, int input, int output)
{
    struct error *err = NULL;

    for (bool ended = false; !err && !ended;) {
        struct arena *arena = arena_new();
        struct buffer answers = buffer_new(arena);

        if (!(err = take_turn(&ended, server, input, &answers)) &&
            !file_write_all(output, buffer_span(&answers)))
            err = error_errno("cannot answer the editor");
        arena_free(arena);
    }
    return err;
}
