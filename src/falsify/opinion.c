#include "falsify/opinion.h"

#include "base/clock.h"
#include "falsify/fence.h"
#include "world/secret.h"

extern const char data_falsify_opinion_md[], data_falsify_opinion_check_md[],
    data_falsify_opinion_tool_json[];

enum { REASON_CHARACTERS = 400 };

static const char *const finding_names[] = {"insufficient", "supports", "contradicts"};

static bool read_finding(enum opinion_kind *out, const json_t *answer)
{
    for (size_t i = 0; i < COUNT_OF(finding_names); i++)
        if (text_equal_nocase(json_get_text(answer, "finding"), finding_names[i])) {
            *out = (enum opinion_kind)i;
            return true;
        }
    return false;
}

static const char *object_to(const json_t *answer)
{
    enum opinion_kind finding;
    return read_finding(&finding, answer) ? NULL
                                          : "`finding` is supports, contradicts or insufficient.";
}

static struct buffer lay_out(const struct trial *trial, const char *statement,
                             const struct citations *citations)
{
    struct arena *arena = trial->arena;
    struct buffer prompt = buffer_new(arena);
    fence_add(&prompt, "Statement", statement);
    fence_add(&prompt, "It stands under", trial->brief.topic);
    for (size_t i = 0; i < trial->observations.count; i++) {
        const struct observation *observation = &trial->observations.items[i];
        bool is_cited = false;
        ARRAY_EACH (citation, citations)
            is_cited |= citation->observation == i + 1;
        if (!is_cited)
            continue;
        fence_add(&prompt, "A probe was asked", observation->request);
        fence_add(&prompt, "It found", observation_format(arena, observation));
    }
    buffer_printf(&prompt, "Today is %s.\n\n", clock_format_day(arena, clock_day(trial->now)));
    return prompt;
}

static struct error *ask(struct opinion *out, struct trial *trial, const char *system,
                         const char *prompt, const char *subject)
{
    struct arena *arena = trial->arena;
    struct model_question question = {.system = system,
                                      .prompt = prompt,
                                      .tool = data_falsify_opinion_tool_json,
                                      .tries = 2,
                                      .objection = object_to};
    json_t *answer;
    struct error *err = model_ask(&answer, arena, trial->model, &question);
    if (err)
        return err;

    const char *reason =
        text_or(json_get_text(answer, "reason"), answer ? "" : "It gave no usable answer.");
    reason = text_fold(arena, secret_mask(arena, span_of(reason)));
    *out = (struct opinion){.reason = text_shorten(arena, reason, REASON_CHARACTERS)};
    read_finding(&out->finding, answer);
    fence_add(
        &trial->transcript, "Second opinion",
        arena_printf(arena, "> %s\n%s: %s", subject, finding_names[out->finding], out->reason));
    return NULL;
}

struct error *opinion_on_statement(struct opinion *out, struct trial *trial, const char *statement,
                                   const struct citations *citations, const char *fact)
{
    struct buffer prompt = lay_out(trial, statement, citations);
    fence_add(&prompt, "The git history adds", fact);
    return ask(out, trial, data_falsify_opinion_md, prompt.data, statement);
}

struct error *opinion_on_check(struct opinion *out, struct trial *trial, const char *statement,
                               const struct citations *citations, const json_t *check)
{
    struct buffer prompt = lay_out(trial, statement, citations);
    const char *text = json_format(trial->arena, check);
    fence_add(&prompt, "Check", text);
    return ask(out, trial, data_falsify_opinion_check_md, prompt.data, text);
}
