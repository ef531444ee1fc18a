#include "mcp/protocol.h"

#include "mcp/frame.h"
#include "mcp/uri.h"

#include <string.h>

#define META "io.modelcontextprotocol/"

#define STATELESS_REVISION "2026-07-28"
#define FIRST_STRUCTURED_REVISION "2025-06-18"
#define BATCHING_REVISION "2025-03-26"

enum { MOST_IN_A_BATCH = 100, NAME_LENGTH = 64 };
enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    NO_SUCH_METHOD = -32601,
    INVALID_PARAMETERS = -32602,
    UNSUPPORTED_VERSION = -32022,
};

/* Newest first. All but the first open with `initialize`. */
static const char *const revisions[] = {STATELESS_REVISION, "2025-11-25", FIRST_STRUCTURED_REVISION,
                                        BATCHING_REVISION, "2024-11-05"};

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

struct request {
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

/* These return a new reference to a response that still lacks its id. */
static json_t *refusal(int code, const char *message)
{
    return json_pack("{s{si so}}", "error", "code", code, "message", json_text(message));
}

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

static json_t *greet(const struct request *request)
{
    struct mcp_session *session = request->session;
    const char *wanted = json_get_text(request->parameters, "protocolVersion");

    if (!wanted)
        return refusal(INVALID_PARAMETERS, "initialize needs a protocolVersion");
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

static json_t *get_prompt(const struct request *request)
{
    const struct mcp_server *server = request->session->server;
    const char *name = json_get_text(request->parameters, "name"), *text;
    const json_t *prompt = find_named(server->prompts, name);

    if (!prompt)
        return refusal(INVALID_PARAMETERS, "Unknown prompt");

    struct error *err = server->write_prompt(&text, request->arena, name,
                                             json_object_get(request->parameters, "arguments"));

    if (err)
        return refusal(INVALID_PARAMETERS, error_take(request->arena, err));
    return success(json_pack("{sO s[{ss s{ss so}}]}", "description",
                             json_object_get(prompt, "description"), "messages", "role", "user",
                             "content", "type", "text", "text", json_text(text)));
}

static json_t *run_tool(const struct request *request, const struct mcp_call *call)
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

static json_t *call_tool(const struct request *request)
{
    const char *name = json_get_text(request->parameters, "name");
    json_t *arguments = json_object_get(request->parameters, "arguments");
    const json_t *tool = find_named(request->session->server->tools, name);

    if (!tool)
        return refusal(INVALID_PARAMETERS,
                       arena_printf(request->arena, "Unknown tool: %s",
                                    text_one_line(request->arena, text_or(name, ""), NAME_LENGTH)));
    if (arguments && !json_is_object(arguments) && !json_is_null(arguments))
        return refusal(INVALID_PARAMETERS, "arguments must be an object");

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

static json_t *dispatch(const struct request *request)
{
    const struct mcp_server *server = request->session->server;
    const char *method = request->method;

    if (text_equal(method, "ping") && !text_equal(request->revision, STATELESS_REVISION))
        return success(json_object());
    if (!text_listed("server/discover\ntools/list\ntools/call", method) &&
        !(server->prompts && text_listed("prompts/list\nprompts/get", method)))
        return refusal(NO_SUCH_METHOD, "Method not found");
    if (!request->revision)
        return refusal(INVALID_PARAMETERS,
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

static json_t *unsupported(const struct request *request, const char *revision)
{
    json_t *response = refusal(UNSUPPORTED_VERSION, "Unsupported protocol version");

    json_object_set_new(json_object_get(response, "error"), "data",
                        json_pack("{so so}", "supported", revision_list(), "requested",
                                  json_text(text_shorten(request->arena, revision, NAME_LENGTH))));
    return response;
}

static void add_stateless_fields(json_t *result, const struct request *request)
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

static json_t *answer_request(struct request *request)
{
    const json_t *named = json_object_get(request->meta, META "protocolVersion");

    if (text_equal(request->method, "initialize"))
        return greet(request);
    if (named && !json_is_string(named))
        return refusal(INVALID_PARAMETERS, META "protocolVersion must be a string");
    if (named && !(request->revision = find_revision(json_string_value(named), 0)))
        return unsupported(request, json_string_value(named));

    bool stateless = text_equal(request->revision, STATELESS_REVISION);

    if (stateless && !json_is_object(json_object_get(request->meta, META "clientCapabilities")))
        return refusal(INVALID_PARAMETERS, "params._meta lacks " META "clientCapabilities");

    json_t *response = dispatch(request), *result = json_object_get(response, "result");

    if (result && (stateless || text_equal(request->method, "server/discover")))
        add_stateless_fields(result, request);
    return response;
}

static bool is_id(const json_t *id)
{
    return json_is_string(id) || json_is_integer(id);
}

static json_t *addressed(struct arena *arena, json_t *response, json_t *id)
{
    json_t *message = json_pack("{ss sO}", "jsonrpc", "2.0", "id", is_id(id) ? id : json_null());

    json_object_update(message, json_own(arena, response));
    return json_own(arena, message);
}

/* NULL for a notification, and for a response. */
static json_t *answer_message(struct mcp_session *session, struct arena *arena,
                              const json_t *message)
{
    json_t *id = json_object_get(message, "id"), *parameters = json_object_get(message, "params");
    const char *method = json_get_text(message, "method");
    struct request request = {
        session,          arena, method, parameters, json_object_get(parameters, "_meta"),
        session->revision};

    if (method ? !id : json_object_get(message, "result") || json_object_get(message, "error"))
        return NULL;
    if (!method || !is_id(id) || !text_equal(json_get_text(message, "jsonrpc"), "2.0"))
        return addressed(arena,
                         refusal(INVALID_REQUEST, "A request needs \"jsonrpc\": \"2.0\", a method, "
                                                  "and an id that is a string or an integer"),
                         id);
    if (parameters && !json_is_object(parameters) && !json_is_null(parameters))
        return addressed(arena, refusal(INVALID_PARAMETERS, "params must be an object"), id);
    return addressed(arena, answer_request(&request), id);
}

static json_t *answer_batch(struct mcp_session *session, struct arena *arena, const json_t *batch)
{
    json_t *responses = json_new_array(arena);
    size_t count = json_array_size(batch);

    if (!text_equal(session->revision, BATCHING_REVISION))
        return addressed(
            arena, refusal(INVALID_REQUEST, "Only revision " BATCHING_REVISION " has batches"),
            NULL);
    if (!count || count > MOST_IN_A_BATCH)
        return addressed(arena, refusal(INVALID_REQUEST, "A batch holds 1 to 100 messages"), NULL);
    for (size_t i = 0; i < count; i++)
        json_array_append(responses, answer_message(session, arena, json_array_get(batch, i)));
    return json_array_size(responses) ? responses : NULL;
}

/* Accepts NULL. */
static void send_message(struct mcp_session *session, struct arena *arena, const json_t *message)
{
    if (!message)
        return;

    struct span line = span_of(arena_printf(arena, "%s\n", json_format(arena, message)));

    session->failure = error_first(session->failure, session->send(line, session->sink));
}

static void answer_held_calls(struct mcp_session *session)
{
    struct arena *arena = arena_new();
    json_t *held = json_own(arena, session->held);

    session->held = NULL;
    for (size_t i = 0; i < json_array_size(held) && !session->failure; i++)
        send_message(session, arena, answer_message(session, arena, json_array_get(held, i)));
    arena_free(arena);
}

static void take_roots(struct mcp_session *session, struct arena *arena, const json_t *response)
{
    const json_t *roots = json_object_get(json_object_get(response, "result"), "roots");
    struct strings folders = {0};

    for (size_t i = 0; i < json_array_size(roots); i++) {
        const char *uri = text_or(json_get_text(json_array_get(roots, i), "uri"), "");
        const char *folder = uri_to_path(arena, uri);

        if (folder)
            ARRAY_PUSH(arena, &folders, folder);
    }
    session->server->take_roots(&folders, session->server->context);
    if (session->held)
        answer_held_calls(session);
}

/* Asks for the client's roots once it is ready and whenever they change. Until they come, a tool
 * call could reach the wrong vault, so it is held back. Returns whether the message has been dealt
 * with. */
static bool follow_roots(struct mcp_session *session, struct arena *arena, json_t *message)
{
    const char *method = json_get_text(message, "method");

    if (!session->has_roots || !session->server->take_roots)
        return false;
    if (!method && session->roots_requests &&
        json_integer_value(json_object_get(message, "id")) == session->roots_requests) {
        take_roots(session, arena, message);
        return true;
    }
    if (session->held && text_equal(method, "tools/call")) {
        json_array_append(session->held, message);
        if (json_array_size(session->held) >= MOST_IN_A_BATCH)
            answer_held_calls(session);
        return true;
    }
    if (text_equal(method, "notifications/initialized") ||
        text_equal(method, "notifications/roots/list_changed")) {
        if (!session->held)
            session->held = json_array();
        session->roots_requests++;
        send_message(session, arena,
                     json_own(arena, json_pack("{ss sI ss}", "jsonrpc", "2.0", "id",
                                               session->roots_requests, "method", "roots/list")));
    }
    return false;
}

static json_t *answer_frame(struct mcp_session *session, const struct mcp_frame *frame)
{
    struct arena *arena = frame->arena;
    struct span line = buffer_span(&frame->line);
    json_t *message;

    if (frame->excess)
        return addressed(
            arena, refusal(INVALID_REQUEST, arena_printf(arena, "The message %s", frame->excess)),
            frame_id(arena, frame));
    /* Some shells put a byte order mark before what they pipe. */
    if (span_starts_with(line, "\xef\xbb\xbf"))
        line = span_slice(line, 3, line.length);
    if (!span_trim(line).length)
        return NULL;

    const char *fault = error_take(arena, json_parse(&message, arena, line));

    if (fault)
        return addressed(arena,
                         refusal(PARSE_ERROR, arena_printf(arena, "The message is %s", fault)),
                         frame_id(arena, frame));
    if (json_is_array(message))
        return answer_batch(session, arena, message);
    return follow_roots(session, arena, message) ? NULL : answer_message(session, arena, message);
}

static void end_line(struct mcp_session *session)
{
    send_message(session, session->frame.arena, answer_frame(session, &session->frame));
    frame_reset(&session->frame);
}

static void release(void *resource)
{
    struct mcp_session *session = resource;

    frame_release(&session->frame);
    json_decref(session->client);
    json_decref(session->held);
}

struct mcp_session *mcp_session_new(struct arena *arena, const struct mcp_server *server,
                                    struct error *(*send)(struct span line, void *sink), void *sink)
{
    struct mcp_session *session = arena_alloc(arena, sizeof *session);

    *session = (struct mcp_session){.server = server, .send = send, .sink = sink};
    frame_reset(&session->frame);
    arena_defer(arena, release, session);
    return session;
}

struct error *mcp_feed(struct mcp_session *session, struct span bytes)
{
    session->failure = NULL;
    while (bytes.length && !session->failure) {
        const char *end = memchr(bytes.data, '\n', bytes.length);
        size_t length = end ? (size_t)(end - bytes.data) : bytes.length;

        frame_add(&session->frame, span_slice(bytes, 0, length));
        if (end)
            end_line(session);
        bytes = span_slice(bytes, length + (end != NULL), bytes.length);
    }
    return session->failure;
}

bool mcp_awaits_roots(const struct mcp_session *session)
{
    return json_array_size(session->held) > 0;
}

struct error *mcp_stop_waiting(struct mcp_session *session)
{
    session->failure = NULL;
    if (session->held)
        answer_held_calls(session);
    return session->failure;
}
