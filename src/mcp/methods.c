/* The answer to each of MCP's requests, in every revision that the server speaks. */
#include "mcp/session.h"

#define META "io.modelcontextprotocol/"

#define STATELESS_REVISION "2026-07-28"
#define FIRST_STRUCTURED_REVISION "2025-06-18"

enum { NAME_LENGTH = 64 };

/* Newest first. All but the first open with `initialize`. */
static const char *const revisions[] = {STATELESS_REVISION, "2025-11-25", FIRST_STRUCTURED_REVISION,
                                        BATCHING_REVISION, "2024-11-05"};

struct mcp_request {
    struct mcp_session *session;
    struct arena *arena;
    const char *method;
    const json_t *parameters, *meta;
    const char *revision; /* its own, else the session's; may be NULL */
};

static json_t *revision_list(void)
{
    json_t *list = json_array();

    for (size_t i = 0; i < COUNT_OF(revisions); i++)
        json_array_append_new(list, json_string(revisions[i]));
    return list;
}

static const char *find_revision(const char *name, size_t from)
{
    for (size_t i = from; i < COUNT_OF(revisions); i++)
        if (text_equal(revisions[i], name))
            return revisions[i];
    return NULL;
}

json_t *mcp_refusal(int code, const char *message)
{
    return json_pack("{s{si so}}", "error", "code", code, "message", json_text(message));
}

/* Like mcp_refusal, this and the methods below return a new reference to a response without an id.
 */
static json_t *success(json_t *result)
{
    return json_pack("{so}", "result", result);
}

static json_t *server_info(const struct mcp_server *server)
{
    return json_pack("{ss ss}", "name", "doxa", "version", server->version);
}

static json_t *offer(const struct mcp_server *server)
{
    json_t *result = json_pack("{s{s{}}}", "capabilities", "tools");

    if (server->prompts)
        json_object_set_new(json_object_get(result, "capabilities"), "prompts", json_object());
    json_set_present(result, "instructions", server->instructions);
    return result;
}

static const char *client_name(struct arena *arena, const json_t *info)
{
    const char *name = text_one_line(arena, text_or(json_get_text(info, "name"), ""), NAME_LENGTH);

    return *name ? name : NULL;
}

static json_t *greet(const struct mcp_request *request)
{
    struct mcp_session *session = request->session;
    const char *wanted = json_get_text(request->parameters, "protocolVersion");

    if (!wanted)
        return mcp_refusal(INVALID_PARAMETERS, "initialize needs a protocolVersion");
    session->revision = text_or(find_revision(wanted, 1), revisions[1]);
    session->has_roots = json_is_object(
        json_object_get(json_object_get(request->parameters, "capabilities"), "roots"));
    json_decref(session->client);
    session->client =
        json_text(client_name(request->arena, json_object_get(request->parameters, "clientInfo")));

    json_t *result = offer(session->server);

    json_set_text(result, "protocolVersion", session->revision);
    json_object_set_new(result, "serverInfo", server_info(session->server));
    return success(result);
}

static json_t *discover(const struct mcp_server *server)
{
    json_t *result = offer(server);

    json_object_set_new(result, "supportedVersions", revision_list());
    return success(result);
}

/* The tool or the prompt of that name, or NULL. */
static const json_t *find_named(const json_t *list, const char *name)
{
    for (size_t i = 0; name && i < json_array_size(list); i++)
        if (text_equal(json_get_text(json_array_get(list, i), "name"), name))
            return json_array_get(list, i);
    return NULL;
}

static json_t *get_prompt(const struct mcp_request *request)
{
    const struct mcp_server *server = request->session->server;
    const char *name = json_get_text(request->parameters, "name"), *text;
    const json_t *prompt = find_named(server->prompts, name);

    if (!prompt)
        return mcp_refusal(INVALID_PARAMETERS, "Unknown prompt");

    struct error *err = server->write_prompt(&text, request->arena, name,
                                             json_object_get(request->parameters, "arguments"));

    if (err)
        return mcp_refusal(INVALID_PARAMETERS, error_take(request->arena, err));
    return success(json_pack("{sO s[{ss s{ss so}}]}", "description",
                             json_object_get(prompt, "description"), "messages", "role", "user",
                             "content", "type", "text", "text", json_text(text)));
}

static json_t *run_tool(const struct mcp_request *request, const struct mcp_call *call)
{
    struct mcp_session *session = request->session;
    struct mcp_result result = {0};

    if (!session->failure)
        session->failure = session->server->call(&result, call, session->server->context);
    if (session->failure)
        result = (struct mcp_result){session->failure->message, .is_error = true};

    json_t *json = json_pack("{s[{ss so}] sb}", "content", "type", "text", "text",
                             json_text(text_or(result.text, "")), "isError", result.is_error);

    if (result.structured && strcmp(request->revision, FIRST_STRUCTURED_REVISION) >= 0)
        json_object_set(json, "structuredContent", result.structured);
    return success(json);
}

static json_t *call_tool(const struct mcp_request *request)
{
    const char *name = json_get_text(request->parameters, "name");
    json_t *arguments = json_object_get(request->parameters, "arguments");
    const json_t *tool = find_named(request->session->server->tools, name);

    if (!tool)
        return mcp_refusal(
            INVALID_PARAMETERS,
            arena_printf(request->arena, "Unknown tool: %s",
                         text_one_line(request->arena, text_or(name, ""), NAME_LENGTH)));
    if (arguments && !json_is_object(arguments) && !json_is_null(arguments))
        return mcp_refusal(INVALID_PARAMETERS, "arguments must be an object");

    /* A call's vault and locks must be gone before the next one of a batch begins. */
    struct arena *arena = arena_new();
    struct mcp_call call = {
        arena, tool, name, json_is_object(arguments) ? arguments : json_new_object(arena),
        text_or(client_name(arena, json_object_get(request->meta, META "clientInfo")),
                json_string_value(request->session->client))};
    json_t *response = run_tool(request, &call);

    arena_free(arena);
    return response;
}

static json_t *dispatch(const struct mcp_request *request)
{
    const struct mcp_server *server = request->session->server;
    const char *method = request->method;

    if (text_equal(method, "ping") && !text_equal(request->revision, STATELESS_REVISION))
        return success(json_object());
    if (!text_listed("server/discover\ntools/list\ntools/call", method) &&
        !(server->prompts && text_listed("prompts/list\nprompts/get", method)))
        return mcp_refusal(NO_SUCH_METHOD, "Method not found");
    if (!request->revision)
        return mcp_refusal(INVALID_PARAMETERS,
                           "Send initialize first, or " META "protocolVersion in params._meta");
    if (text_equal(method, "server/discover"))
        return discover(server);
    if (text_equal(method, "tools/list"))
        return success(json_pack("{sO}", "tools", server->tools));
    if (text_equal(method, "prompts/list"))
        return success(json_pack("{sO}", "prompts", server->prompts));
    if (text_equal(method, "prompts/get"))
        return get_prompt(request);
    return call_tool(request);
}

static json_t *unsupported(const struct mcp_request *request, const char *revision)
{
    json_t *response = mcp_refusal(UNSUPPORTED_VERSION, "Unsupported protocol version");

    json_object_set_new(json_object_get(response, "error"), "data",
                        json_pack("{so so}", "supported", revision_list(), "requested",
                                  json_text(text_shorten(request->arena, revision, NAME_LENGTH))));
    return response;
}

static void add_stateless_fields(json_t *result, const struct mcp_request *request)
{
    json_set_text(result, "resultType", "complete");
    json_object_set_new(
        result, "_meta",
        json_pack("{so}", META "serverInfo", server_info(request->session->server)));
    if (!text_equal(request->method, "tools/call") && !text_equal(request->method, "prompts/get")) {
        json_set_count(result, "ttlMs", 0);
        json_set_text(result, "cacheScope", "private");
    }
}

static json_t *answer_request(struct mcp_request *request)
{
    const json_t *named = json_object_get(request->meta, META "protocolVersion");

    if (text_equal(request->method, "initialize"))
        return greet(request);
    if (named && !json_is_string(named))
        return mcp_refusal(INVALID_PARAMETERS, META "protocolVersion must be a string");
    if (named && !(request->revision = find_revision(json_string_value(named), 0)))
        return unsupported(request, json_string_value(named));

    bool stateless = text_equal(request->revision, STATELESS_REVISION);

    if (stateless && !json_is_object(json_object_get(request->meta, META "clientCapabilities")))
        return mcp_refusal(INVALID_PARAMETERS, "params._meta lacks " META "clientCapabilities");

    json_t *response = dispatch(request), *result = json_object_get(response, "result");

    if (result && (stateless || text_equal(request->method, "server/discover")))
        add_stateless_fields(result, request);
    return response;
}

static bool is_id(const json_t *id)
{
    return json_is_string(id) || json_is_integer(id);
}

json_t *mcp_addressed(struct arena *arena, json_t *response, json_t *id)
{
    json_t *message = json_pack("{ss sO}", "jsonrpc", "2.0", "id", is_id(id) ? id : json_null());

    json_object_update(message, json_own(arena, response));
    return json_own(arena, message);
}

json_t *mcp_answer_message(struct mcp_session *session, struct arena *arena, const json_t *message)
{
    json_t *id = json_object_get(message, "id"), *parameters = json_object_get(message, "params");
    const char *method = json_get_text(message, "method");
    bool is_notification = method && !id;
    bool is_response =
        !method && (json_object_get(message, "result") || json_object_get(message, "error"));
    struct mcp_request request = {
        session,          arena, method, parameters, json_object_get(parameters, "_meta"),
        session->revision};

    if (is_notification || is_response)
        return NULL;
    if (!method || !is_id(id) || !text_equal(json_get_text(message, "jsonrpc"), "2.0"))
        return mcp_addressed(arena,
                             mcp_refusal(INVALID_REQUEST,
                                         "A request needs \"jsonrpc\": \"2.0\", a method, "
                                         "and an id that is a string or an integer"),
                             id);
    if (parameters && !json_is_object(parameters) && !json_is_null(parameters))
        return mcp_addressed(arena, mcp_refusal(INVALID_PARAMETERS, "params must be an object"),
                             id);
    return mcp_addressed(arena, answer_request(&request), id);
}
