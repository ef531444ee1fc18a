#include "context/context.h"
#include "base/file.h"
#include "cli/output.h"

static const struct flag flags[] = {
    {"with", "NAME", "the person spoken to; else 'user'", 0},
    {"budget", "TOKENS", "at most this many; 1000 by default", 0},
    {"threshold", "R", "the least relevance, from 0 to 1; 0.6 is clearly on topic", 0},
    {"boot", NULL, "the text for the start of a conversation", 0},
    {0},
};

static struct error *read_message(const char **out, const struct call *call)
{
    struct span text;
    struct error *err;

    *out = call->arguments.count ? strings_join(call->arena, &call->arguments, " ") : "-";
    if (!text_equal(*out, "-"))
        return NULL;
    if ((err = call_read_text(&text, call, "-", 16 * MIB)))
        return err;
    *out = text.data;
    return NULL;
}

static struct error *run(struct call *call)
{
    struct context_request request = {.with = call_value(call, "with"), .threshold = -1};
    struct prompt_context context;
    struct error *err;

    if (call_has(call, "boot") && call->arguments.count)
        return error_new(ERROR_INPUT, "--boot takes no MESSAGE");
    if ((err = call_count(&request.budget, call, "budget")) ||
        (err = call_share(&request.threshold, call, "threshold", 0)) ||
        (!call_has(call, "boot") && (err = read_message(&request.message, call))) ||
        (err = query_context(&context, call->arena, call->vault, &request)))
        return err;
    if (call->json)
        print_json(call->arena, prompt_context_json(call->arena, &context));
    else
        say("%s", context.text);
    return NULL;
}

const struct command command_context = {
    .name = "context",
    .usage = "[MESSAGE]\n--boot",
    .summary = "what is worth putting before a model for this message",
    .group = GROUP_CONNECTING,
    .most = MANY,
    .flags = {flags},
    .run = run,
};
