#include "falsify/triage.h"

#include "falsify/fence.h"

extern const char data_falsify_triage_md[], data_falsify_triage_tool_json[];

enum { LINE_CHARACTERS = 1000 };

static bool names_a_line(const json_t *number, size_t count)
{
    return json_integer_value(number) >= 1 && (size_t)json_integer_value(number) <= count;
}

static struct error *ask(bool *set_aside, struct arena *arena, struct model *model,
                         const struct memories *claims)
{
    struct buffer lines = buffer_new(arena), prompt = buffer_new(arena);
    json_t *answer;

    for (size_t i = 0; i < claims->count; i++)
        buffer_printf(&lines, "%zu. %s\n", i + 1,
                      text_shorten(arena, claims->items[i]->text, LINE_CHARACTERS));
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

struct sorting {
    const struct memories *claims;
    const char *by;
    bool chosen[TRIAGE_BATCH];
    struct result *results;
};

static struct error *set_aside_step(struct change *change, void *context)
{
    const struct sorting *sorting = context;
    struct ruling ruling = {.by = sorting->by,
                            .verdict = {.outcome = OUTCOME_NOT_A_CLAIM,
                                        .reason = "It states no fact.",
                                        .effect = EFFECT_SET_ASIDE}};
    struct memory *memory;
    struct error *err;

    for (size_t i = 0; i < sorting->claims->count; i++) {
        sorting->results[i] = (struct result){0};
        if (!sorting->chosen[i])
            continue;
        if ((err = change_find(&memory, change, sorting->claims->items[i])) ||
            (memory && (err = ruling_enact(change, memory, NULL, &ruling))))
            return err;
        if (!memory)
            continue;
        change_detail(change, "%s", memory->text);
        sorting->results[i] = (struct result){.memory = memory,
                                              .by = "triage",
                                              .verdict = ruling.verdict,
                                              .effect = EFFECT_SET_ASIDE};
    }
    change_describe(change, "Set aside what is not a claim in %s", sorting->claims->items[0]->path);
    return NULL;
}

struct error *triage_note(struct result *out, struct arena *arena,
                          struct run_settings *run_settings, const struct memories *claims)
{
    struct sorting sorting = {claims, model_label(arena, run_settings->model), {false}, out};
    struct receipt receipt;
    struct error *err;

    if ((err = ask(sorting.chosen, arena, run_settings->model, claims)) ||
        (err = change_run(&receipt, arena, run_settings->vault, "falsify", run_settings->dry_run,
                          set_aside_step, &sorting)))
        return err;
    for (size_t i = 0; i < claims->count; i++) {
        if (!out[i].by)
            continue;
        out[i].commit = receipt.commit;
        out[i].diff = receipt.diff;
        receipt.diff = NULL;
    }
    return NULL;
}
