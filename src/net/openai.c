/* Chat completions, as OpenAI, llama.cpp, Ollama and vLLM serve them. */
#include "net/dialect.h"

static json_t *request(const struct model_conversation *conversation)
{
    const struct model *model = conversation->model;
    const struct model_task *task = conversation->task;
    json_t *messages = json_pack("[{ss so}]", "role", "system", "content", json_text(task->system));
    json_t *tools = json_array();

    json_array_extend(messages, conversation->history);
    for (size_t i = 0; i < json_array_size(task->tools); i++)
        json_array_append_new(tools, json_pack("{ss sO}", "type", "function", "function",
                                               json_array_get(task->tools, i)));
    json_t *body = json_pack("{so so so}", "model", json_text(model->name), "messages", messages,
                             "tools", tools);
    json_set_count(body, model->refuses_max_tokens ? "max_completion_tokens" : "max_tokens",
                   model->max_output_tokens);
    /* llama.cpp then holds the model to the tools' grammar, which small models need. */
    if (!model->refuses_tool_choice)
        json_set_text(body, "tool_choice", "required");
    return body;
}

/* Also mends the call for the history: servers reject one without an id or valid arguments. */
static struct model_call read_call(struct model_conversation *conversation, json_t *call,
                                   size_t index)
{
    struct arena *arena = conversation->arena;
    const json_t *function = json_object_get(call, "function");
    const char *id = json_get_text(call, "id");
    struct model_call read = {
        .id = id && *id ? arena_strdup(arena, id)
                        : arena_printf(arena, "call_%zu_%zu",
                                       json_array_size(conversation->history), index),
        .name = arena_strdup(arena, text_or(json_get_text(function, "name"), "")),
        .arguments = conversation_arguments(conversation, json_object_get(function, "arguments")),
    };
    json_own(arena, json_incref(read.arguments));
    json_set_text(call, "id", read.id);
    json_set_text(call, "type", "function");
    json_object_set_new(call, "function",
                        json_pack("{ss ss}", "name", read.name, "arguments",
                                  read.arguments ? json_format(arena, read.arguments) : "{}"));
    return read;
}

static bool read_reply(struct model_reply *out, struct model_conversation *conversation,
                       json_t *body)
{
    const json_t *choice = json_array_get(json_object_get(body, "choices"), 0);
    const json_t *usage = json_object_get(body, "usage");
    json_t *message = json_object_get(choice, "message");
    json_t *calls = json_object_get(message, "tool_calls");
    if (!json_is_object(message))
        return false;

    for (size_t i = 0; i < json_array_size(calls); i++)
        ARRAY_PUSH(conversation->arena, &out->calls,
                   read_call(conversation, json_array_get(calls, i), i));
    json_set_text(message, "role", "assistant");
    if (out->calls.count)
        json_array_append(conversation->history, message);
    else
        conversation_add(conversation, "assistant", text_or(json_get_text(message, "content"), ""));

    if (text_equal(json_get_text(choice, "finish_reason"), "content_filter"))
        out->unfinished = "the model refused";
    out->input_tokens = usage_count(usage, "prompt_tokens");
    out->output_tokens = usage_count(usage, "completion_tokens");
    return true;
}

static void add_results(struct model_conversation *conversation, const struct model_reply *reply)
{
    ARRAY_EACH (call, &reply->calls)
        json_array_append_new(conversation->history,
                              json_pack("{ss ss so}", "role", "tool", "tool_call_id", call->id,
                                        "content", json_text(call->result.text)));
}

const struct dialect dialect_openai = {
    .provider = "openai",
    .default_url = "https://api.openai.com/v1",
    .endpoint = "/chat/completions",
    .key_variable = "OPENAI_API_KEY",
    .key_header = "Authorization: Bearer ",
    .max_output_tokens = 4096, /* vLLM refuses a request that could outgrow its context */
    .request = request,
    .read_reply = read_reply,
    .add_results = add_results,
};
