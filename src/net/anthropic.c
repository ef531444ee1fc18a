/* Anthropic's Messages API. Its newer models reject a temperature and a forced tool. */
#include "net/dialect.h"

static json_t *request(const struct model_conversation *conversation)
{
    const struct model *model = conversation->model;
    const struct model_task *task = conversation->task;
    json_t *tools = json_array();

    for (size_t i = 0; i < json_array_size(task->tools); i++) {
        const json_t *tool = json_array_get(task->tools, i);
        json_array_append_new(tools,
                              json_pack("{sO sO* sO}", "name", json_object_get(tool, "name"),
                                        "description", json_object_get(tool, "description"),
                                        "input_schema", json_object_get(tool, "parameters")));
    }
    json_t *body =
        json_pack("{so so sO so}", "model", json_text(model->name), "system",
                  json_text(task->system), "messages", conversation->history, "tools", tools);
    json_set_count(body, "max_tokens", model->max_output_tokens);
    /* The server then caches the whole request, and the next step pays a tenth for it. */
    if (!model->refuses[FIELD_CACHE_CONTROL])
        json_object_set_new(body, "cache_control", json_pack("{ss}", "type", "ephemeral"));
    return body;
}

static enum trouble trouble_of(const char *stop_reason)
{
    if (text_equal(stop_reason, "refusal"))
        return TROUBLE_REFUSED;
    if (text_equal(stop_reason, "model_context_window_exceeded"))
        return TROUBLE_CONTEXT_FULL;
    if (text_equal(stop_reason, "max_tokens"))
        return TROUBLE_CUT_OFF;
    if (text_equal(stop_reason, "schema_enforcement_failed"))
        return TROUBLE_GARBLED;
    return TROUBLE_NONE;
}

static bool read_reply(struct model_reply *out, struct model_conversation *conversation,
                       json_t *body)
{
    json_t *content = json_object_get(body, "content");
    const json_t *usage = json_object_get(body, "usage");
    if (!json_is_array(content))
        return false;

    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *block = json_array_get(content, i);
        if (!text_equal(json_get_text(block, "type"), "tool_use"))
            continue;
        struct model_call call = {
            .id = text_or(json_get_text(block, "id"), ""),
            .name = json_get_text(block, "name"),
            .arguments = conversation_arguments(conversation, json_object_get(block, "input")),
        };
        ARRAY_PUSH(conversation->arena, &out->calls, call);
    }
    /* Thinking blocks are signed, so the content goes back exactly as it came. */
    if (json_array_size(content))
        json_array_append_new(conversation->history, json_pack("{ss so}", "role", "assistant",
                                                               "content", json_deep_copy(content)));

    out->unfinished = trouble_of(json_get_text(body, "stop_reason"));
    out->paused = text_equal(json_get_text(body, "stop_reason"), "pause_turn");
    out->cached_tokens = usage_count(usage, "cache_read_input_tokens");
    out->input_tokens = usage_count(usage, "input_tokens") +
                        usage_count(usage, "cache_creation_input_tokens") + out->cached_tokens;
    out->output_tokens = usage_count(usage, "output_tokens");
    return true;
}

static void add_results(struct model_conversation *conversation, const struct model_reply *reply)
{
    json_t *blocks = json_array();
    ARRAY_EACH (call, &reply->calls)
        json_array_append_new(blocks,
                              json_pack("{ss ss so sb}", "type", "tool_result", "tool_use_id",
                                        call->id, "content", json_text(call->result.text),
                                        "is_error", call->result.is_error));
    json_array_append_new(conversation->history,
                          json_pack("{ss so}", "role", "user", "content", blocks));
}

const struct dialect dialect_anthropic = {
    .provider = "anthropic",
    .default_url = "https://api.anthropic.com",
    .endpoint = "/messages",
    .key_variable = "ANTHROPIC_API_KEY",
    .key_header = "x-api-key: ",
    .extra_header = "anthropic-version: 2026-10-21",
    .url_variable = "ANTHROPIC_BASE_URL",
    .token_variable = "ANTHROPIC_AUTH_TOKEN",
    .converses = true,
    .request = request,
    .read_reply = read_reply,
    .add_results = add_results,
};
