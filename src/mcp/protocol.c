#include "mcp/protocol.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

#define VERSION_KEY "io.modelcontextprotocol/protocolVersion"

enum { MESSAGE_LIMIT = 16 * MIB };
enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    NO_SUCH_METHOD = -32601,
    INVALID_PARAMETERS = -32602,
    UNSUPPORTED_VERSION = -32022,
};

/* Newest first. All but the first open with `initialize`. */
static const char *const revisions[] = {"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26",
                                        "2024-11-05"};

struct server {
    const char *version;
    const struct mcp_tools *tools;
    struct error *failure;
};

static json_t *revision_list(void)
{
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(revisions); i++)
        json_array_append_new(list, json_string(revisions[i]));
    return list;
}

static bool is_revision(const char *name, size_t from)
{
    for (size_t i = from; i < COUNT_OF(revisions); i++)
        if (text_equal(revisions[i], name))
            return true;
    return false;
}

/* These return a new reference to a response that still lacks its id. */
static json_t *refusal(int code, const char *message)
{
    return json_pack("{s{si so}}", "error", "code", code, "message", json_text(message));
}

static json_t *success(json_t *result)
{
    return json_pack("{so}", "result", result);
}

static json_t *greet(const struct server *server, const json_t *parameters)
{
    const char *wanted = json_get_text(parameters, "protocolVersion");
    return success(json_pack("{ss s{s{}} s{ss ss}}", "protocolVersion",
                             is_revision(wanted, 1) ? wanted : revisions[1], "capabilities",
                             "tools", "serverInfo", "name", "doxa", "version", server->version));
}

static json_t *call_tool(struct server *server, struct arena *arena, const json_t *parameters)
{
    const struct mcp_tools *tools = server->tools;
    const char *name = json_get_text(parameters, "name"), *text = NULL;
    bool is_known = false, is_error = false;

    for (size_t i = 0; i < json_array_size(tools->list); i++)
        is_known |= text_equal(json_get_text(json_array_get(tools->list, i), "name"), name);
    if (!is_known)
        return refusal(INVALID_PARAMETERS, "Unknown tool");
    if (!server->failure)
        server->failure = tools->call(&text, &is_error, arena, tools->context, name,
                                      json_object_get(parameters, "arguments"));
    return success(json_pack("{s[{ss so}] sb}", "content", "type", "text", "text",
                             json_text(server->failure ? server->failure->message : text),
                             "isError", is_error || server->failure));
}

static json_t *dispatch(struct server *server, struct arena *arena, const char *method,
                        const json_t *parameters)
{
    if (text_equal(method, "initialize"))
        return greet(server, parameters);
    if (text_equal(method, "ping"))
        return success(json_object());
    if (text_equal(method, "server/discover"))
        return success(json_pack("{so s{s{}}}", "supportedVersions", revision_list(),
                                 "capabilities", "tools"));
    if (text_equal(method, "tools/list"))
        return success(json_pack("{sO}", "tools", server->tools->list));
    if (text_equal(method, "tools/call"))
        return call_tool(server, arena, parameters);
    return refusal(NO_SUCH_METHOD, "Method not found");
}

static json_t *answer_request(struct server *server, struct arena *arena, const json_t *request)
{
    const char *method = json_get_text(request, "method");
    const json_t *parameters = json_object_get(request, "params");
    const char *revision = json_get_text(json_object_get(parameters, "_meta"), VERSION_KEY);

    if (revision && !is_revision(revision, 0)) {
        json_t *response = refusal(UNSUPPORTED_VERSION, "Unsupported protocol version");
        json_object_set_new(
            json_object_get(response, "error"), "data",
            json_pack("{so ss}", "supported", revision_list(), "requested", revision));
        return response;
    }
    json_t *response = dispatch(server, arena, method, parameters);
    json_t *result = json_object_get(response, "result");
    if (result && text_equal(revision, revisions[0])) {
        json_set_text(result, "resultType", "complete");
        if (!text_equal(method, "tools/call")) {
            json_set_count(result, "ttlMs", 0);
            json_set_text(result, "cacheScope", "private");
        }
    }
    return response;
}

static json_t *addressed(struct arena *arena, json_t *response, json_t *id)
{
    json_set_text(response, "jsonrpc", "2.0");
    json_object_set(response, "id", id ? id : json_null());
    return json_own(arena, response);
}

/* NULL for a notification. */
static json_t *answer_message(struct server *server, struct arena *arena, const json_t *message)
{
    json_t *id = json_object_get(message, "id");
    if (!json_get_text(message, "method"))
        return addressed(arena, refusal(INVALID_REQUEST, "Invalid request"), id);
    return id ? addressed(arena, answer_request(server, arena, message), id) : NULL;
}

static json_t *answer_line(struct server *server, struct arena *arena, struct span line)
{
    json_t *message, *batch = json_new_array(arena);
    if (error_failed(json_parse(&message, arena, line)))
        return addressed(arena, refusal(PARSE_ERROR, "Parse error"), NULL);
    if (!json_array_size(message))
        return answer_message(server, arena, message);
    for (size_t i = 0; i < json_array_size(message); i++)
        json_array_append(batch, answer_message(server, arena, json_array_get(message, i)));
    return json_array_size(batch) ? batch : NULL;
}

static void serve_line(struct server *server, int output, struct span line)
{
    struct arena *arena = arena_new();
    json_t *response = span_trim(line).length ? answer_line(server, arena, line) : NULL;
    if (response &&
        !file_write_all(output, span_of(arena_printf(arena, "%s\n", json_format(arena, response)))))
        server->failure = error_first(server->failure, error_errno("cannot answer the client"));
    arena_free(arena);
}

struct error *mcp_serve(int input, int output, const char *version, const struct mcp_tools *tools)
{
    struct server server = {.version = version, .tools = tools};
    struct arena *arena = arena_new();
    struct buffer line = buffer_new(arena);
    char block[4 * KIB];

    for (ssize_t count; !server.failure && (count = read(input, block, sizeof block));) {
        if (count < 0 && errno != EINTR)
            server.failure = error_errno("cannot read from the client");
        for (ssize_t i = 0; i < count && !server.failure; i++) {
            buffer_add_char(&line, block[i]);
            if (line.length > MESSAGE_LIMIT)
                server.failure = error_new(ERROR_INPUT, "a message is over the limit of 16 MiB");
            if (block[i] != '\n')
                continue;
            serve_line(&server, output, buffer_span(&line));
            buffer_truncate(&line, 0);
        }
    }
    if (!server.failure)
        serve_line(&server, output, buffer_span(&line));
    arena_free(arena);
    return server.failure;
}
