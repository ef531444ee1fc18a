#include "falsify/trial.h"

#include "base/clock.h"
#include "falsify/fence.h"
#include "falsify/gate.h"
#include "probe/check.h"

#include <string.h>

extern const char data_falsify_trial_md[], data_falsify_verdict_tool_json[];

enum {
    MOST_REWORDINGS = 2,
    TRANSCRIBED_CHARACTERS = 2000,
    NOTE_CHARACTERS = 6000,
    LAYOUT_CHARACTERS = 600
};

struct trial *trial_open(struct arena *arena, struct prober *prober, struct model *model,
                         int64_t now, const struct brief *brief)
{
    struct trial *trial = arena_alloc(arena, sizeof *trial);
    *trial = (struct trial){.arena = arena,
                            .prober = prober,
                            .model = model,
                            .now = now,
                            .brief = *brief,
                            .transcript = buffer_new(arena),
                            .wording = brief->claim,
                            .arguments = json_new_array(arena)};
    fence_add(&trial->transcript, "Claim", brief->claim);
    fence_add(&trial->transcript, "In doubt because", brief->doubt);
    return trial;
}

const char *trial_instructions(void)
{
    return data_falsify_trial_md;
}

/* The note as it would read with the present wording. NULL if it says no more than that. */
static const char *note_for(const struct trial *trial)
{
    const struct brief *brief = &trial->brief;
    struct arena *arena = trial->arena;
    if (!brief->note ||
        text_equal(text_fold(arena, span_of(brief->note)), text_fold(arena, span_of(brief->claim))))
        return NULL;
    const char *note = brief->note, *at = strstr(note, brief->claim);
    if (at)
        note = arena_printf(arena, "%.*s%s%s", (int)(at - note), note, trial->wording,
                            at + strlen(brief->claim));
    return text_shorten(arena, note, NOTE_CHARACTERS);
}

/* Saves a good model a step, and keeps a weak one from guessing at paths. */
static const char *layout_of(const struct trial *trial)
{
    json_t *arguments = json_own(trial->arena, json_pack("{ss}", "path", "."));
    struct observation listing;
    probe_run(&listing, trial->arena, trial->prober, "list", arguments);
    return *listing.found ? text_shorten(trial->arena, listing.found, LAYOUT_CHARACTERS) : NULL;
}

char *trial_prompt(const struct trial *trial)
{
    struct buffer prompt = buffer_new(trial->arena);
    fence_add(&prompt, "The claim to refute", trial->wording);
    fence_add(&prompt, "It stands under", trial->brief.topic);
    fence_add(&prompt, "Its note, which explains the words and is not evidence", note_for(trial));
    fence_add(&prompt, "It is in doubt because", trial->rewordings ? NULL : trial->brief.doubt);
    fence_add(&prompt, "The root holds", layout_of(trial));
    buffer_printf(
        &prompt,
        "Today is %s. You have no observations yet: unless the claim needs none, begin with a probe such as `grep` or `read`.",
        clock_format_day(trial->arena, clock_day(trial->now)));
    return prompt.data;
}

json_t *trial_tools(const struct trial *trial)
{
    json_t *tools = json_own(trial->arena, json_copy(probe_tools(trial->arena, trial->prober)));
    json_t *verdict = memory_or_abort(json_loads(data_falsify_verdict_tool_json, 0, NULL));
    json_t *properties = json_object_get(json_object_get(verdict, "parameters"), "properties");
    json_object_set(properties, "check", check_schema(trial->arena));
    json_array_append_new(tools, verdict);
    return tools;
}

const struct observation *trial_probe(struct trial *trial, const char *tool,
                                      const json_t *arguments)
{
    struct arena *arena = trial->arena;
    struct observation observation;
    probe_run(&observation, arena, trial->prober, tool, arguments);
    ARRAY_PUSH(arena, &trial->observations, observation);
    json_array_append_new(trial->arguments, json_deep_copy(arguments));

    const char *shown = arena_printf(arena, "> %s\n%s", observation.request,
                                     observation_format(arena, &observation));
    fence_add(&trial->transcript, arena_printf(arena, "Observation %zu", trial->observations.count),
              text_shorten(arena, shown, TRANSCRIBED_CHARACTERS));
    return &trial->observations.items[trial->observations.count - 1];
}

const struct observation *trial_cited(const struct trial *trial, const struct citation *citation)
{
    if (citation->observation > trial->observations.count)
        return NULL;
    return &trial->observations.items[citation->observation - 1];
}

const json_t *trial_cited_arguments(const struct trial *trial, const struct citation *citation)
{
    return json_array_get(trial->arguments, citation->observation - 1);
}

static void give_up(struct trial *trial, const char *why)
{
    trial->verdict = (struct verdict){.outcome = OUTCOME_INCONCLUSIVE, .reason = why};
    trial->decided = true;
    fence_add(&trial->transcript, "Inconclusive", why);
}

struct error *trial_submit(const char **objection, struct trial *trial, const json_t *arguments)
{
    struct arena *arena = trial->arena;
    bool last_try = trial->rejections > 0;
    struct verdict verdict;
    struct error *err;

    fence_add(&trial->transcript, "Verdict",
              text_shorten(arena, json_format(arena, arguments), 2 * TRANSCRIBED_CHARACTERS));
    if (!(*objection = verdict_read(&verdict, arena, arguments)) &&
        (err = gate_judge(objection, trial, &verdict, last_try)))
        return err;
    if (!*objection) {
        trial->verdict = verdict;
        trial->decided = true;
        fence_add(&trial->transcript, "The gate remarks", verdict.remark);
    } else if (last_try) {
        give_up(trial, arena_printf(arena, "The gate refused the verdict. %s", *objection));
    } else {
        trial->rejections++;
        fence_add(&trial->transcript, "The gate refuses it", *objection);
    }
    return NULL;
}

/* ---- With doxa's own model as the reasoner ---- */

struct hearing {
    struct trial *trial;
    struct error *failure;
    const json_t *refused; /* the verdict that may still be mended */
    const char *objection;
};

static struct tool_result use_tool(void *context, const char *name, json_t *arguments)
{
    struct hearing *hearing = context;
    struct trial *trial = hearing->trial;
    struct buffer text = buffer_new(trial->arena);

    if (probe_is_tool(name)) {
        const struct observation *observation = trial_probe(trial, name, arguments);
        fence_add(&text, arena_printf(trial->arena, "Observation %zu", trial->observations.count),
                  observation_format(trial->arena, observation));
        return (struct tool_result){.text = text.data,
                                    .is_error = observation->state >= OBSERVATION_REFUSED};
    }
    hearing->failure = trial_submit(&hearing->objection, trial, arguments);
    if (hearing->failure || trial->decided)
        return (struct tool_result){.text = "The trial is over. You are done.", .ends = true};
    hearing->refused = arguments;
    buffer_printf(&text, "Not accepted. %s You have one more try.", hearing->objection);
    return (struct tool_result){.text = text.data, .is_error = true};
}

static struct error *hear(struct trial *trial, const struct trial_limits *limits)
{
    struct hearing hearing = {.trial = trial};
    struct model_task task = {
        .system = trial_instructions(),
        .prompt = trial_prompt(trial),
        .tools = trial_tools(trial),
        .call = use_tool,
        .context = &hearing,
        .reminder = "Call a probe, or end the trial by calling `verdict`.",
        .max_steps = limits->steps,
        .max_tokens = limits->tokens,
        .deadline_ms = limits->deadline_ms,
    };
    const char *unfinished;
    struct error *err = model_converse(&unfinished, trial->arena, trial->model, &task);
    if ((err = error_first(hearing.failure, err)) || trial->decided)
        return err;
    /* A verdict whose only fault was its check stands without it. */
    if (hearing.refused)
        return trial_submit(&hearing.objection, trial, hearing.refused);
    give_up(trial, arena_printf(trial->arena, "No verdict: %s.", unfinished));
    return NULL;
}

static void reword(struct trial *trial)
{
    trial->wording = trial->verdict.replacement;
    trial->rewordings++;
    trial->rejections = trial->observations.count = 0;
    json_array_clear(trial->arguments);
    trial->doubted_evidence = NULL;
    trial->decided = false;
    fence_add(&trial->transcript, "Tried afresh as", trial->wording);
}

struct error *trial_conduct(struct trial *trial, const struct trial_limits *limits)
{
    struct error *err;
    while (!(err = hear(trial, limits)) && trial->verdict.outcome == OUTCOME_UNTESTABLE &&
           trial->verdict.replacement && trial->rewordings < MOST_REWORDINGS)
        reword(trial);
    return err || !trial->rewordings ? err : gate_judge_rewording(trial, &trial->verdict);
}

json_t *trial_save(const struct trial *trial)
{
    json_t *state = json_new_object(trial->arena), *observations = json_new_array(trial->arena);
    ARRAY_EACH (observation, &trial->observations)
        json_array_append(observations, observation_to_json(trial->arena, observation));
    json_object_set(state, "observations", observations);
    json_object_set(state, "arguments", trial->arguments);
    json_set_flag(state, "rejected", trial->rejections > 0);
    json_set_present(state, "doubted_evidence", trial->doubted_evidence);
    json_set_text(state, "transcript", trial->transcript.data);
    return state;
}

struct error *trial_restore(struct trial *trial, const json_t *state)
{
    const json_t *observations = json_object_get(state, "observations");
    for (size_t i = 0; i < json_array_size(observations); i++) {
        struct observation observation;
        struct error *err =
            observation_from_json(&observation, trial->arena, json_array_get(observations, i));
        if (err)
            return err;
        ARRAY_PUSH(trial->arena, &trial->observations, observation);
    }
    json_array_extend(trial->arguments, json_object_get(state, "arguments"));
    trial->rejections = json_get_flag(state, "rejected", false);
    trial->doubted_evidence = json_get_text(state, "doubted_evidence");
    buffer_truncate(&trial->transcript, 0);
    buffer_add_text(&trial->transcript, text_or(json_get_text(state, "transcript"), ""));
    return NULL;
}
