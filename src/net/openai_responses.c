/* OpenAI's Responses API, with nothing stored on the server. */
#include "net/dialect.h"

static json_t *request(const struct model_conversation *conversation)
{
    const struct model *model = conversation->model;
    const struct model_task *task = conversation->task;
    json_t *tools = json_deep_copy(task->tools);

    for (size_t i = 0; i < json_array_size(tools); i++) {
        json_set_text(json_array_get(tools, i), "type", "function");
        /* Strict is the default here, and would make every optional argument required. */
        json_set_flag(json_array_get(tools, i), "strict", false);
    }
    json_t *body = json_pack("{so so sO so sb}", "model", json_text(model->name), "instructions",
                             json_text(task->system), "input", conversation->history, "tools",
                             tools, "store", false);
    if (!model->refuses[FIELD_ENCRYPTED_REASONING])
        json_object_set_new(body, "include", json_pack("[s]", "reasoning.encrypted_content"));
    if (!model->refuses[FIELD_OUTPUT_LIMIT])
        json_set_count(body, "max_output_tokens", model->max_output_tokens);
    if (!model->refuses[FIELD_TOOL_CHOICE])
        json_set_text(body, "tool_choice", "required");
    return body;
}

static bool read_reply(struct model_reply *out, struct model_conversation *conversation,
                       json_t *body)
{
    json_t *output = json_object_get(body, "output");
    const json_t *usage = json_object_get(body, "usage");
    if (!json_is_array(output) || text_equal(json_get_text(body, "status"), "failed"))
        return false;

    for (size_t i = 0; i < json_array_size(output); i++) {
        const json_t *item = json_array_get(output, i);
        if (!text_equal(json_get_text(item, "type"), "function_call"))
            continue;
        struct model_call call = {
            .id = text_or(json_get_text(item, "call_id"), ""),
            .name = json_get_text(item, "name"),
            .arguments = conversation_arguments(conversation, json_object_get(item, "arguments")),
        };
        ARRAY_PUSH(conversation->arena, &out->calls, call);
    }
    /* Reasoning items go back unchanged, each with the item that follows it. */
    json_array_extend(conversation->history, output);

    if (text_equal(json_get_text(body, "status"), "incomplete")) {
        const char *reason = json_get_text(json_object_get(body, "incomplete_details"), "reason");
        out->unfinished = text_equal(reason, "content_filter") ? TROUBLE_REFUSED : TROUBLE_CUT_OFF;
    }
    out->cached_tokens =
        usage_count(json_object_get(usage, "input_tokens_details"), "cached_tokens");
    out->input_tokens = usage_count(usage, "input_tokens");
    out->output_tokens = usage_count(usage, "output_tokens");
    return true;
}

static void add_results(struct model_conversation *conversation, const struct model_reply *reply)
{
    ARRAY_EACH (call, &reply->calls)
        json_array_append_new(conversation->history,
                              json_pack("{ss ss so}", "type", "function_call_output", "call_id",
                                        call->id, "output", json_text(call->result.text)));
}

const struct dialect dialect_openai_responses = {
    .provider = "openai-responses",
    .default_url = "https://api.openai.com/v1",
    .endpoint = "/responses",
    .key_variable = "OPENAI_API_KEY",
    .key_header = "Authorization: Bearer ",
    .url_variable = "OPENAI_BASE_URL",
    .converses = true,
    .request = request,
    .read_reply = read_reply,
    .add_results = add_results,
};
