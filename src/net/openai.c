/* Chat completions, as OpenAI, llama.cpp, Ollama and vLLM serve them. */
#include "net/dialect.h"

/* Ollama samples at 1.0 unless told otherwise. At 0, reasoning models tend to repeat themselves. */
static const double TEMPERATURE = 0.2;

enum {
    /* No tokenizer packs more bytes than this into its average token. */
    MOST_BYTES_IN_A_TOKEN = 8,
    /* A server that counts fewer tokens than instructions and tools take is not counting. */
    FEWEST_CREDIBLE_TOKENS = 512,
    SMALLEST_CONTEXT = 2000,
};

/* A small model probes for as long as it may, so its last reply can only close the conversation.
 * Local servers do not all take a tool's name as `tool_choice`. */
static json_t *offered_tools(const struct model_conversation *conversation)
{
    const struct model_task *task = conversation->task;
    const char *only = conversation->is_last_step ? task->closing_tool : NULL;
    json_t *tools = json_array();

    for (size_t i = 0; i < json_array_size(task->tools); i++) {
        json_t *tool = json_array_get(task->tools, i);

        if (!only || text_equal(json_get_text(tool, "name"), only))
            json_array_append_new(tools,
                                  json_pack("{ss sO}", "type", "function", "function", tool));
    }
    return tools;
}

static json_t *request(const struct model_conversation *conversation)
{
    const struct model *model = conversation->model;
    const struct model_task *task = conversation->task;
    json_t *messages = json_pack("[{ss so}]", "role", "system", "content", json_text(task->system));

    json_array_extend(messages, conversation->history);
    json_t *body = json_pack("{so so so}", "model", json_text(model->name), "messages", messages,
                             "tools", offered_tools(conversation));
    if (!model->refuses[FIELD_OUTPUT_LIMIT])
        json_set_count(body,
                       model->refuses[FIELD_MAX_TOKENS] ? "max_completion_tokens" : "max_tokens",
                       model->max_output_tokens);
    /* llama.cpp then holds the model to the tools' grammar, which small models need. */
    if (!model->refuses[FIELD_TOOL_CHOICE])
        json_set_text(body, "tool_choice", "required");
    if (task->answers > 1 && !model->refuses[FIELD_PARALLEL_CALLS])
        json_set_flag(body, "parallel_tool_calls", true);
    if (!model->refuses[FIELD_TEMPERATURE])
        json_object_set_new(body, "temperature", json_real(TEMPERATURE));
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

/* When its context is full, Ollama leaves out the oldest messages, and with them the question. It
 * reports no error, but its count of the prompt's tokens is then too low for what was sent. */
static bool dropped_context(const struct model_conversation *conversation, size_t counted)
{
    const struct model_task *task = conversation->task;
    size_t earlier = conversation->counted_tokens;

    if (counted < FEWEST_CREDIBLE_TOKENS || counted == earlier)
        return false;
    if (earlier)
        return counted < earlier + conversation->added_bytes / MOST_BYTES_IN_A_TOKEN;

    size_t sent = visible_bytes(task->system) + visible_bytes(task->prompt) +
                  visible_bytes(json_format(conversation->arena, task->tools));
    return counted >= SMALLEST_CONTEXT && counted < sent / MOST_BYTES_IN_A_TOKEN;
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

    out->input_tokens = usage_count(usage, "prompt_tokens");
    out->cached_tokens =
        usage_count(json_object_get(usage, "prompt_tokens_details"), "cached_tokens");
    out->output_tokens = usage_count(usage, "completion_tokens");
    if (dropped_context(conversation, out->input_tokens))
        out->unfinished = TROUBLE_CONTEXT_DROPPED;
    else if (text_equal(json_get_text(choice, "finish_reason"), "length"))
        out->unfinished = TROUBLE_CUT_OFF;
    else if (text_equal(json_get_text(choice, "finish_reason"), "content_filter"))
        out->unfinished = TROUBLE_REFUSED;
    conversation->counted_tokens = out->input_tokens;
    conversation->added_bytes = 0;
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
    .url_variable = "OPENAI_BASE_URL",
    .converses = true,
    .request = request,
    .read_reply = read_reply,
    .add_results = add_results,
};
