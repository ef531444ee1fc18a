/* Within mcp/: a client's connection, which protocol.c feeds and methods.c answers. */
#pragma once

#include "mcp/frame.h"
#include "mcp/protocol.h"

#define BATCHING_REVISION "2025-03-26"

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    NO_SUCH_METHOD = -32601,
    INVALID_PARAMETERS = -32602,
    UNSUPPORTED_VERSION = -32022,
};

struct mcp_session {
    const struct mcp_server *server;
    struct error *(*send)(struct span line, void *sink);
    void *sink;
    struct mcp_frame frame;
    struct error *failure;
    const char *revision;      /* as agreed by `initialize`; NULL before that */
    json_t *client;            /* the name that it gave there, or NULL */
    bool has_roots;            /* it said so there */
    json_int_t roots_requests; /* the id of the latest */
    json_t *held; /* while its roots are awaited, the tool calls that wait; else NULL */
};

/* A new reference to an error response that still lacks its id. */
json_t *mcp_refusal(int code, const char *message);
/* The whole message for a response, whose reference it takes. An `id` that is none becomes null. */
json_t *mcp_addressed(struct arena *arena, json_t *response, json_t *id);
/* The answer to one parsed message; NULL for a notification, and for a response. */
json_t *mcp_answer_message(struct mcp_session *session, struct arena *arena, const json_t *message);
