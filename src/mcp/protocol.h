/* MCP's tools over standard streams, for clients with a handshake and for those without. */
#pragma once

#include "base/json.h"

struct mcp_tools {
    /* [{name, description, inputSchema, annotations}] */
    const json_t *list;
    /* Gets only names from the list. An error stops the server, once the client has been told. */
    struct error *(*call)(const char **text, bool *is_error, struct arena *arena, void *context,
                          const char *name, json_t *arguments);
    void *context;
};

/* Answers each line of `input` on `output`, until the input ends. */
struct error *mcp_serve(int input, int output, const char *version, const struct mcp_tools *tools);
