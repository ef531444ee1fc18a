/* From bytes to messages and back: lines, batches, and waiting for the client's roots. */
#include "mcp/session.h"

#include "mcp/uri.h"

enum { MOST_IN_A_BATCH = 100 };

static json_t *answer_batch(struct mcp_session *session, struct arena *arena, const json_t *batch)
{
    json_t *responses = json_new_array(arena);
    size_t count = json_array_size(batch);

    if (!text_equal(session->revision, BATCHING_REVISION))
        return mcp_addressed(
            arena, mcp_refusal(INVALID_REQUEST, "Only revision " BATCHING_REVISION " has batches"),
            NULL);
    if (!count || count > MOST_IN_A_BATCH)
        return mcp_addressed(arena, mcp_refusal(INVALID_REQUEST, "A batch holds 1 to 100 messages"),
                             NULL);
    for (size_t i = 0; i < count; i++)
        json_array_append(responses, mcp_answer_message(session, arena, json_array_get(batch, i)));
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
        send_message(session, arena, mcp_answer_message(session, arena, json_array_get(held, i)));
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
        return mcp_addressed(
            arena,
            mcp_refusal(INVALID_REQUEST, arena_printf(arena, "The message %s", frame->excess)),
            frame_id(arena, frame));
    /* Some shells put a byte order mark before what they pipe. */
    if (span_starts_with(line, "\xef\xbb\xbf"))
        line = span_slice(line, 3, line.length);
    if (!span_trim(line).length)
        return NULL;

    const char *fault = error_take(arena, json_parse(&message, arena, line));

    if (fault)
        return mcp_addressed(
            arena, mcp_refusal(PARSE_ERROR, arena_printf(arena, "The message is %s", fault)),
            frame_id(arena, frame));
    if (json_is_array(message))
        return answer_batch(session, arena, message);
    return follow_roots(session, arena, message) ? NULL
                                                 : mcp_answer_message(session, arena, message);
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
