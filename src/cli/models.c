#include "cli/models.h"

#include <string.h>

const struct flag model_flags[] = {
    {"provider", "NAME", "anthropic, openai, openai-responses or command", 0},
    {"model", "NAME", "the model to ask", 0},
    {"url", "URL", "its server, such as http://localhost:11434/v1", 0},
    {"key-variable", "NAME", "the environment variable that holds the key", 0},
    {"command", "PROGRAM", "an agent program: claude-code, codex, or one with its arguments", 0},
    {"timeout", "SECONDS", "how long to wait for one answer", 0},
    {"retries", "N", "how often to try again after a passing failure", 0},
    {0},
};

json_t *call_model_flags(const struct call *call)
{
    json_t *flags = json_new_object(call->arena);

    for (const struct flag *flag = model_flags; flag->name; flag++)
        json_set_present(flags, flag_key(call->arena, flag), call_value(call, flag->name));
    return flags;
}

struct error *call_model(struct model **out, const struct call *call, const json_t *flags)
{
    return model_of_machine(out, call->arena, call->vault->machine, flags);
}
