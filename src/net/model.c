#include "base/clock.h"
#include "net/agent.h"
#include "net/dialect.h"

/* A reply may hold any number of calls, and each one costs a probe. */
enum { CALLS_IN_ONE_REPLY = 8, BYTES_IN_A_TOKEN = 4 };

size_t model_estimate_tokens(size_t bytes)
{
    return (bytes + BYTES_IN_A_TOKEN - 1) / BYTES_IN_A_TOKEN;
}

size_t visible_bytes(const char *text)
{
    size_t count = 0;
    for (const char *at = text; *at; at++)
        count += !is_space(*at);
    return count;
}

void conversation_add(struct model_conversation *conversation, const char *role, const char *text)
{
    json_array_append_new(conversation->history,
                          json_pack("{ss so}", "role", role, "content", json_text(text)));
}

json_t *conversation_arguments(struct model_conversation *conversation, json_t *value)
{
    if (json_is_string(value)) {
        struct span text = span_trim(span_of(json_string_value(value)));
        error_free(json_parse(&value, conversation->arena, text.length ? text : span_of("{}")));
    } else if (!value) {
        value = json_new_object(conversation->arena);
    }
    return json_is_object(value) ? value : NULL;
}

size_t usage_count(const json_t *usage, const char *key)
{
    double count = json_get_number(usage, key, 0);
    return count > 0 && count < 1e12 ? (size_t)count : 0;
}

static struct tool_result complaint(const char *text)
{
    return (struct tool_result){.text = text, .is_error = true};
}

struct tool_result task_call(struct arena *arena, const struct model_task *task, const char *name,
                             json_t *arguments)
{
    struct strings names = {0};
    for (size_t i = 0; i < json_array_size(task->tools); i++)
        ARRAY_PUSH(arena, &names, json_get_text(json_array_get(task->tools, i), "name"));
    if (!strings_contain(&names, name))
        return complaint(arena_printf(arena, "There is no such tool. The tools are: %s.",
                                      strings_join(arena, &names, ", ")));
    if (!arguments)
        return complaint("The arguments were not a valid JSON object.");
    return task->call(task->context, name, arguments);
}

/* Whether one of the calls ended the conversation. */
static bool run_calls(struct model_conversation *conversation, struct model_reply *reply)
{
    const struct model_task *task = conversation->task;
    size_t most = CALLS_IN_ONE_REPLY + 2 * task->answers;

    for (size_t i = 0; i < reply->calls.count; i++) {
        struct model_call *call = &reply->calls.items[i];
        if (i < most)
            call->result = task_call(conversation->arena, task, call->name, call->arguments);
        else
            call->result = complaint("Too many calls at once; this one was not run.");
        if (call->result.ends)
            return true;
        conversation->added_bytes += visible_bytes(call->result.text);
    }
    return false;
}

static const char *describe_trouble(enum trouble trouble)
{
    switch (trouble) {
    case TROUBLE_REFUSED:
        return "the model refused";
    case TROUBLE_GARBLED:
        return "the model's call was malformed, and could not be parsed";
    case TROUBLE_CUT_OFF:
        return "the model's reply was cut off at its length limit; raise --max-output-tokens, or "
               "the server's context";
    case TROUBLE_CONTEXT_FULL:
        return "the conversation outgrew the model's context";
    case TROUBLE_CONTEXT_DROPPED:
        return "the server silently dropped part of the conversation, so its context is too small "
               "(for Ollama, raise OLLAMA_CONTEXT_LENGTH)";
    default:
        return NULL;
    }
}

/* Why a troubled reply leaves the conversation unfinished, or NULL if its whole calls end it. */
static const char *salvage(struct model_conversation *conversation, struct model_reply *reply)
{
    if (reply->unfinished == TROUBLE_CUT_OFF && reply->calls.count) {
        reply->calls.count--;
        if (run_calls(conversation, reply))
            return NULL;
    }
    if (reply->unfinished >= TROUBLE_CUT_OFF)
        conversation->model->usage.overflows++;
    return describe_trouble(reply->unfinished);
}

static const char *limit_reached(const struct model_task *task, size_t steps, size_t tokens)
{
    if (steps >= task->max_steps)
        return "the model used up its steps";
    if (task->max_tokens && tokens >= task->max_tokens)
        return "the model used up its tokens";
    if (task->deadline_ms && clock_elapsed_ms() >= task->deadline_ms)
        return "the model used up its time";
    return NULL;
}

struct error *model_converse(const char **unfinished, struct arena *arena, struct model *model,
                             const struct model_task *task)
{
    const struct dialect *dialect = model->dialect;
    if (!dialect)
        return agent_converse(unfinished, arena, model, task);

    struct model_conversation conversation = {arena, model, task, .history = json_new_array(arena)};
    const char *reminder = task->reminder;
    size_t tokens = 0;
    conversation_add(&conversation, "user", task->prompt);
    for (size_t step = 0; !(*unfinished = limit_reached(task, step, tokens)); step++) {
        struct model_reply reply;
        struct error *err;

        conversation.is_last_step = step + 1 == task->max_steps;
        if ((err = conversation_exchange(&reply, &conversation)))
            return err;
        tokens += reply.input_tokens + reply.output_tokens;
        if (reply.unfinished) {
            *unfinished = salvage(&conversation, &reply);
            break;
        }
        if (run_calls(&conversation, &reply))
            break;
        if (reply.calls.count) {
            dialect->add_results(&conversation, &reply);
        } else if (!reply.paused) {
            *unfinished = "the model called no tool";
            if (!reminder)
                break;
            conversation_add(&conversation, "user", reminder);
            reminder = NULL;
        }
    }
    return NULL;
}

struct model_asking {
    const struct model_question *question;
    json_t *answer;
};

static struct tool_result take_answer(void *context, const char *name, json_t *arguments)
{
    struct model_asking *asking = context;
    const char *objection =
        asking->question->objection ? asking->question->objection(arguments) : NULL;
    (void)name;
    if (objection)
        return complaint(objection);
    asking->answer = arguments;
    return (struct tool_result){.text = "Recorded. You are done.", .ends = true};
}

struct error *model_ask(json_t **out, struct arena *arena, struct model *model,
                        const struct model_question *question)
{
    struct model_asking asking = {.question = question};
    json_t *tool, *tools = json_new_array(arena);
    const char *unfinished;
    struct error *err;

    *out = NULL;
    if ((err = json_parse(&tool, arena, span_of(question->tool))))
        return err;
    json_array_append(tools, tool);
    struct model_task task = {
        .system = question->system,
        .prompt = question->prompt,
        .tools = tools,
        .call = take_answer,
        .context = &asking,
        .reminder = arena_printf(arena, "Answer by calling `%s`.", json_get_text(tool, "name")),
        .max_steps = question->tries ? question->tries : 1,
    };
    err = model_converse(&unfinished, arena, model, &task);
    *out = asking.answer;
    return err;
}
