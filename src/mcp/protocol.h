/* MCP's tools and prompts over standard streams, for clients with a handshake and for those
 * without. */
#pragma once

#include "base/json.h"

struct mcp_call {
    struct arena *arena; /* freed once the call is answered */
    const json_t *tool;  /* from the list */
    const char *name;
    json_t *arguments;  /* always an object */
    const char *client; /* its name, on one short line; may be NULL */
};

struct mcp_result {
    const char *text;
    json_t *structured; /* an object, or NULL */
    bool is_error;
};

struct mcp_server {
    const char *version;
    const char *instructions; /* may be NULL */
    const json_t *tools;      /* [{name, description, inputSchema, annotations}] */
    /* An error stops the server, once the client has been told. */
    struct error *(*call)(struct mcp_result *out, const struct mcp_call *call, void *context);
    /* May be NULL. Does a little work while no message waits, and says whether there is more. */
    bool (*idle)(void *context);
    void *context;

    const json_t *prompts; /* [{name, description, arguments}]; may be NULL */
    /* Writes one of them. An error says what is wrong with the arguments. */
    struct error *(*write_prompt)(const char **out, struct arena *arena, const char *name,
                                  const json_t *arguments);
    /* May be NULL. If the client has roots, it is asked for them, and this gets their folders. */
    void (*take_roots)(const struct strings *folders, void *context);
};

/* One client's connection. It does no input or output of its own. */
struct mcp_session;

/* `send` gets each answer as a whole line. The session lives as long as `arena`. */
struct mcp_session *mcp_session_new(struct arena *arena, const struct mcp_server *server,
                                    struct error *(*send)(struct span line, void *sink),
                                    void *sink);
/* Takes any bytes, cut anywhere, and answers each line that they complete. No bytes make it fail:
 * only `call` and `send` can, and then the session is over. */
struct error *mcp_feed(struct mcp_session *session, struct span bytes);

/* Whether tool calls are being held back until the client has named its roots. */
bool mcp_awaits_roots(const struct mcp_session *session);
/* Answers those calls without the roots, for a client that does not reply. */
struct error *mcp_stop_waiting(struct mcp_session *session);

/* Answers each line of `input` on `output`, until the input ends or the client has gone. */
struct error *mcp_serve(int input, int output, const struct mcp_server *server);
