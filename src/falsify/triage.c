#include "falsify/triage.h"

#include "falsify/fence.h"

extern const char data_falsify_triage_md[], data_falsify_triage_tool_json[];

static bool names_a_line(const json_t *number, size_t count)
{
    return json_integer_value(number) >= 1 && (size_t)json_integer_value(number) <= count;
}

struct error *triage_ask(bool *set_aside, struct arena *arena, struct model *model,
                         const struct strings *claims)
{
    struct buffer lines = buffer_new(arena), prompt = buffer_new(arena);
    json_t *answer;

    for (size_t i = 0; i < claims->count; i++)
        buffer_printf(&lines, "%zu. %s\n", i + 1, text_fold(arena, span_of(claims->items[i])));
    fence_add(&prompt, "Lines", lines.data);
    struct model_question question = {.system = data_falsify_triage_md,
                                      .prompt = prompt.data,
                                      .tool = data_falsify_triage_tool_json};
    struct error *err = model_ask(&answer, arena, model, &question);
    if (err)
        return err;

    const json_t *numbers = json_object_get(answer, "not_claims");
    /* One impossible number shows that the model has lost count, so none is believed. */
    for (size_t i = 0; i < json_array_size(numbers); i++)
        if (!names_a_line(json_array_get(numbers, i), claims->count))
            return NULL;
    for (size_t i = 0; i < json_array_size(numbers); i++)
        set_aside[json_integer_value(json_array_get(numbers, i)) - 1] = true;
    return NULL;
}
