/* Within lsp/: what the handlers of messages share. */
#pragma once

#include "lsp/document.h"
#include "lsp/draft.h"
#include "lsp/server.h"

#define COMMAND_RECHECK "doxa.recheck"

enum lsp_code {
    LSP_PARSE_ERROR = -32700,
    LSP_INVALID_REQUEST = -32600,
    LSP_NO_SUCH_METHOD = -32601,
    LSP_INVALID_PARAMETERS = -32602,
    LSP_NOT_INITIALIZED = -32002,
    LSP_CONTENT_MODIFIED = -32801,
    LSP_REQUEST_FAILED = -32803,
};

enum message_type { MESSAGE_ERROR = 1, MESSAGE_WARNING, MESSAGE_INFO };

/* What the client said that it can do. */
struct abilities {
    enum position_unit unit;
    bool markdown, related, versioned_edits, applies_edits;
    bool actions, resolves_edits, disabled_actions;
};

/* A vault in which a document is open. */
struct held_vault {
    struct held_vault *next;
    struct arena *arena;
    const char *folder;
    struct resident *resident;
    uint64_t signature; /* of its files, settings and day when it was last looked at */
    bool is_comparing;  /* its conflicts are not all known yet */
};

struct lsp_server {
    const char *version;
    struct framer *framer;
    enum { PHASE_NEW, PHASE_RUNNING, PHASE_SHUT_DOWN } phase;
    bool has_exited;
    struct abilities client;
    struct document *documents;
    struct held_vault *vaults;
    json_int_t last_request;
    uint64_t last_complaint;
    int pause_ms;            /* before diagnostics */
    int64_t next_look_at_ms; /* for changes that were made outside the editor */
};

/* One message, or one piece of work. */
struct exchange {
    struct lsp_server *server;
    struct arena *arena;
    struct buffer *output;
    const json_t *params;
    enum lsp_code code; /* for the error that a handler returns; 0 is LSP_REQUEST_FAILED */
};

/* An open document that is a note. */
struct open_note {
    struct document *document;
    struct note_cache note_cache;
    struct draft draft;
    struct loaded_note *loaded_note; /* after view_load */
    struct map shown;                /* for view_location */
};

/* server.c. These take over the reference to `params`. */
void send_notification(struct exchange *exchange, const char *method, json_t *params);
void send_request(struct exchange *exchange, const char *method, json_t *params);
void show_message(struct exchange *exchange, enum message_type type, const char *text);
/* Shows an error that no request can carry, unless it was the last one shown, and frees it. */
void complain_once(struct exchange *exchange, struct error *err);
struct error *refusal(struct exchange *exchange, enum lsp_code code, const char *message);

/* view.c. `out->document` is NULL, with no error, unless it is in step and a note of a vault. */
struct error *view_open(struct open_note *out, struct exchange *exchange,
                        struct document *document);
/* Refreshes the index, and reads the document. */
struct error *view_load(struct open_note *view);
/* The open document of `textDocument`, or NULL. */
struct document *named_document(const struct exchange *exchange, const json_t *params);
/* Between the protocol's positions and offsets in the draft. New references. */
bool view_offset(size_t *out, const struct document *document, const json_t *position);
json_t *view_range(const struct document *document, size_t start, size_t end);
json_t *view_location(struct open_note *view, struct exchange *exchange,
                      const struct memory *memory);
/* The document's text, without any BOM. */
struct span document_draft(const struct document *document);
/* Lets go of the vaults in which no document is open. */
void release_idle_vaults(struct lsp_server *server);

/* diagnostics.c */
void diagnostics_clear(struct exchange *exchange, struct document *document);

/* Handlers of requests. `out` belongs to the exchange's arena, and starts as null. */
struct error *answer_hover(json_t **out, struct exchange *exchange);
struct error *answer_definition(json_t **out, struct exchange *exchange);
struct error *answer_completion(json_t **out, struct exchange *exchange);
struct error *answer_actions(json_t **out, struct exchange *exchange);
struct error *answer_resolve(json_t **out, struct exchange *exchange);
struct error *answer_command(json_t **out, struct exchange *exchange);
