/* A trial in which doxa's own model does the reasoning. */
#include "falsify/fence.h"
#include "falsify/gate.h"
#include "falsify/gather.h"

enum { MOST_REWORDINGS = 2, STEPS_FOR_EACH_FURTHER_CLAIM = 2 };

/* One conversation. */
struct hearing {
    struct joint_trial *joint;
    struct error *failure;
    bool is_confused; /* the model gave a verdict on several claims without saying which */
};

static struct tool_result run_probe(struct joint_trial *joint, const char *name,
                                    const json_t *arguments)
{
    struct buffer text = buffer_new(joint->arena);
    const struct numbered_observation *observation =
        observations_probe(joint->observations, joint->arena, joint->prober, name, arguments);

    if (!observation)
        return (struct tool_result){"No probes are left. Call `verdict`.", .is_error = true};
    fence_add(&text, arena_printf(joint->arena, "Observation %zu", observation->number),
              observation_format(joint->arena, &observation->seen));
    return (struct tool_result){text.data,
                                .is_error = observation->seen.state >= OBSERVATION_REFUSED};
}

/* Says what is wrong with the verdict on `only`, or for NULL with each that may still be mended. */
static struct tool_result tell_objections(const struct joint_trial *joint, const struct trial *only)
{
    struct buffer text = buffer_new(joint->arena);

    for (size_t i = 0; i < joint->claims.count; i++) {
        const struct trial *trial = joint->claims.items[i];

        if (!trial->objection || (only && trial != only))
            continue;
        if (joint->claims.count > 1)
            buffer_printf(&text, "Claim %zu: ", i + 1);
        buffer_printf(&text, "Not accepted. %s You have one more try.\n", trial->objection);
    }
    return (struct tool_result){text.data, .is_error = true};
}

static struct tool_result take_verdict(struct hearing *hearing, const json_t *arguments)
{
    static const struct tool_result over = {"The trial is over. You are done.", .ends = true};
    struct joint_trial *joint = hearing->joint;
    const json_t *name = json_object_get(arguments, "claim");
    struct trial *trial = joint->claims.items[0];

    if (joint->claims.count > 1) {
        hearing->is_confused = !name;
        if (hearing->is_confused)
            return over;
        trial = joint_trial_claim(joint, name);
    }
    if (!trial || trial->stage != STAGE_OPEN) {
        struct strings remaining = joint_trial_remaining(joint);

        return (struct tool_result){arena_printf(joint->arena, "The open claims are: %s.",
                                                 strings_join(joint->arena, &remaining, ", ")),
                                    .is_error = true};
    }
    trial_submit(trial, arguments);
    if (trial->objection)
        return tell_objections(joint, trial);
    if (joint_trial_remaining(joint).count)
        return (struct tool_result){.text = "Noted."};

    /* Every claim has a verdict, so their second opinions can be asked together. */
    hearing->failure = gate_consult(&joint->claims);
    if (hearing->failure || !joint_trial_remaining(joint).count)
        return over;
    return tell_objections(joint, NULL);
}

static struct tool_result use_tool(void *context, const char *name, json_t *arguments)
{
    struct hearing *hearing = context;

    if (probe_is_tool(name))
        return run_probe(hearing->joint, name, arguments);
    return take_verdict(hearing, arguments);
}

/* Takes the verdicts that the model did not mend as they are: one whose only fault was its check
 * stands without it. */
static struct error *settle_unmended(struct joint_trial *joint)
{
    for (int pass = 0; pass < 2; pass++) {
        ARRAY_EACH (trial, &joint->claims)
            if ((*trial)->objection)
                trial_submit(*trial, (*trial)->given);

        /* This may raise a first objection, which the second pass then settles. */
        struct error *err = gate_consult(&joint->claims);

        if (err)
            return err;
    }
    return NULL;
}

static struct error *hear(const char **unfinished, struct joint_trial *joint,
                          struct trial_limits *limits)
{
    size_t count = joint->claims.count;
    struct hearing hearing = {.joint = joint};
    struct model_task task = {
        .system = joint_trial_instructions(),
        .prompt = joint_trial_prompt(joint),
        .tools = joint_trial_tools(joint),
        .call = use_tool,
        .context = &hearing,
        .reminder = count == 1 ? "Call a probe, or end the trial by calling `verdict`."
                               : "Call a probe, or `verdict` for each claim that has none.",
        .closing_tool = "verdict",
        .max_steps = limits->steps + STEPS_FOR_EACH_FURTHER_CLAIM * (count - 1),
        .answers = count > 1 ? count : 0,
        .max_tokens = limits->tokens,
        .deadline_ms = limits->deadline_ms,
    };
    struct error *err = model_converse(unfinished, joint->arena, joint->model, &task);

    err = error_first(hearing.failure, err);
    if (err)
        return err;
    if (hearing.is_confused) {
        *unfinished = "the model did not say which claim its verdict was on";
        limits->claims = 1;
    }
    return settle_unmended(joint);
}

static void give_up_on_the_rest(struct joint_trial *joint, const char *unfinished, bool lacked_room)
{
    ARRAY_EACH (trial, &joint->claims) {
        if ((*trial)->stage != STAGE_OPEN)
            continue;
        trial_give_up(*trial, arena_printf(joint->arena, "No verdict: %s.", unfinished));
        (*trial)->lacked_room = lacked_room;
    }
}

static bool has_sharper_wording(const struct trial *trial)
{
    return trial->stage == STAGE_DECIDED && trial->verdict.outcome == OUTCOME_UNTESTABLE &&
           trial->verdict.replacement && trial->rewordings < MOST_REWORDINGS;
}

/* A new trial of the sharper wordings that `joint` has produced. It may hold no claim. */
static struct joint_trial *reword(const struct joint_trial *joint)
{
    struct joint_trial *next =
        joint_trial_new(joint->arena, joint->prober, joint->model, joint->now);

    next->observations->earlier = joint->observations;
    ARRAY_EACH (item, &joint->claims) {
        struct trial *trial = *item;

        if (!has_sharper_wording(trial))
            continue;
        trial->wording = trial->verdict.replacement;
        trial->rewordings++;
        trial->rejections = 0;
        trial->observations = next->observations;
        trial->gathered = (struct strings){0};
        trial->doubted_evidence = NULL;
        trial->stage = STAGE_OPEN;
        trial_log(trial, "Tried afresh as", trial->wording);
        ARRAY_PUSH(joint->arena, &next->claims, trial);
    }
    return next;
}

static struct error *try_rewordings(struct joint_trial *joint, struct trial_limits *limits)
{
    struct error *err = NULL;

    for (struct joint_trial *next = reword(joint); next->claims.count; next = reword(next)) {
        const char *unfinished = NULL;

        gather_evidence(next);
        err = hear(&unfinished, next, limits);
        if (err)
            break;
        give_up_on_the_rest(next, unfinished, false);
    }
    ARRAY_EACH (trial, &joint->claims) {
        if (!(*trial)->rewordings)
            continue;
        if (!err)
            err = gate_judge_rewording(*trial);
        /* A verdict on the new words must never be taken for one on the claim. */
        if (err)
            (*trial)->stage = STAGE_OPEN;
    }
    return err;
}

struct error *joint_trial_conduct(const char **unfinished, struct joint_trial *joint,
                                  struct trial_limits *limits)
{
    size_t count = joint->claims.count, overflows = joint->model->usage.overflows;
    struct error *err = hear(unfinished, joint, limits);

    if (err)
        return err;

    bool lacked_room = joint->model->usage.overflows > overflows;
    bool was_too_much = lacked_room || joint_trial_remaining(joint).count == count;

    if (count == 1)
        give_up_on_the_rest(joint, *unfinished, lacked_room);
    else if (was_too_much && limits->claims > count / 2)
        limits->claims = count / 2;
    return try_rewordings(joint, limits);
}
