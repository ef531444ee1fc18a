#include "ingest/message.h"

#include "base/file.h"
#include "ingest/turn.h"

enum { LONGEST_RECALLED = 64 * KIB, LONGEST_TURN = 4 * MIB };

static const json_t *first_of(const json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        if (json_object_get(object, *keys) && !json_is_null(json_object_get(object, *keys)))
            return json_object_get(object, *keys);
    return NULL;
}

#define FIRST_OF(object, ...) first_of(object, (const char *const[]){__VA_ARGS__, NULL})

static bool is_tool_call(const char *type)
{
    return type && text_listed("tool_use\ntoolCall\ntoolUse\nfunction_call\ncustom_tool_call\n"
                               "local_shell_call\nweb_search_call",
                               type);
}

/* Thinking, tool calls and tool results are not speech. Nor is a block that the client wrote. */
static void add_speech(struct buffer *text, bool *acts, struct grammar *grammar,
                       const json_t *content)
{
    const char *type = json_get_text(content, "type"), *words = json_string_value(content);

    if (words && text->length < LONGEST_TURN && !grammar_matches(grammar, "INJECTED_BLOCK", words))
        buffer_printf(text, "%s%.*s", text->length ? "\n\n" : "", LONGEST_TURN, words);
    for (size_t i = 0; i < json_array_size(content); i++)
        add_speech(text, acts, grammar, json_array_get(content, i));
    if (json_is_object(content) && (!type || text_listed("text\ninput_text\noutput_text", type)) &&
        !json_get_flag(content, "thought", false))
        add_speech(text, acts, grammar, FIRST_OF(content, "text", "parts"));
    *acts |= is_tool_call(type);
}

static void add_recalled(struct buffer *text, const json_t *value)
{
    const char *key;
    json_t *inner;

    if (json_is_string(value) && strstr(json_string_value(value), RECALL_MARK))
        buffer_printf(text, "%.*s\n", LONGEST_RECALLED, json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        add_recalled(text, json_array_get(value, i));
    json_object_foreach ((json_t *)value, key, inner)
        add_recalled(text, inner);
}

/* Claude Code and OpenClaw mark the records that they write in the user's role. */
static bool is_from_client(const json_t *record, const json_t *body)
{
    static const char *const flags[] = {"isMeta", "isCompactSummary", "isSidechain",
                                        "isApiErrorMessage"};
    const char *origin = json_get_text(json_object_get(record, "origin"), "kind");
    const char *provenance = json_get_text(json_object_get(body, "provenance"), "kind");

    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (json_get_flag(record, flags[i], false))
            return true;
    return (origin && !text_equal(origin, "human")) ||
           (provenance && !text_equal(provenance, "external_user")) ||
           text_equal(json_get_text(record, "promptSource"), "system");
}

/* The role of a message that lies inside its record. Codex also writes each message as an event,
 * which is passed over; pi and OpenClaw have roles for tools and extensions. */
static const char *wrapped_role(const json_t *record, const json_t *body)
{
    const char *type = text_or(json_get_text(record, "type"), "message"), *role = type;

    if (text_listed("message\nresponse_item", type))
        role = json_get_text(body, "role");
    return text_equal_nocase(role, "user") || text_equal_nocase(role, "assistant") ? role : NULL;
}

static const char *label_of(const json_t *record, const json_t *body)
{
    const char *name = json_string_value(FIRST_OF(record, "speaker", "name"));
    const char *role =
        json_string_value(FIRST_OF(record, "role", "speaker", "from", "author", "name"));

    if (body != record)
        role = wrapped_role(record, body);
    return name && text_equal_nocase(role, "user") ? name : role;
}

/* In a group chat, OpenClaw gives every member the user's role, and names them in its envelope. */
static void open_envelope(struct chat_message *message, struct arena *arena,
                          struct grammar *grammar)
{
    struct regex_match match;

    if (!grammar_matches(grammar, "ENVELOPED", message->text))
        return;
    if (grammar_matches(grammar, "GROUP_CHAT", message->text)) {
        message->label = NULL;
        if (grammar_find(&match, grammar, "GROUP_SENDER", span_of(message->text), 0))
            message->label = span_copy(arena, match.groups[1]);
    }
    message->text = grammar_rewrite(arena, grammar, "envelope", message->text);
    if (grammar_matches(grammar, "INJECTED_BLOCK", message->text))
        message->label = NULL;
}

struct chat_message message_read(struct arena *arena, struct grammar *grammar, const json_t *record)
{
    const json_t *inner = FIRST_OF(record, "payload", "message");
    const json_t *body = json_is_object(inner) ? inner : record;
    const json_t *content = FIRST_OF(body, "content", "text", "message", "value", "parts");
    const json_t *time = FIRST_OF(record, "timestamp", "created_at", "time", "date");
    const char *type = text_or(json_get_text(record, "type"), "");
    struct chat_message message = {
        .label = label_of(record, body),
        .time = json_string_value(time),
        .id = json_as_text(arena, FIRST_OF(record, "uuid", "id", "dia_id")),
        .listener = json_get_text(record, "listener"),
        .acts = is_tool_call(json_string_value(FIRST_OF(body, "stop_reason", "stopReason"))) ||
                is_tool_call(json_get_text(body, "type")) ||
                json_array_size(json_object_get(body, "tool_calls")),
        .starts_subagent = text_equal(type, "session_meta") &&
                           json_object_get(json_object_get(body, "source"), "subagent")};
    struct buffer text = buffer_new(arena);

    message.is_known = (message.label && content) || grammar_lists(grammar, "RECORD_TYPES", type);
    if (json_is_number(time))
        message.time = arena_printf(arena, "%.0f", json_number_value(time));
    if (message.label && !is_from_client(record, body))
        add_speech(&text, &message.acts, grammar, content);
    message.text = text.data;
    if (text.length)
        open_envelope(&message, arena, grammar);
    if (!text.length || !message.label) {
        buffer_truncate(&text, 0);
        add_recalled(&text, record);
        message.label = NULL;
        message.text = text.data;
    }
    return message;
}
