/* For agents: the output is JSON with or without --json. */
#include "base/path.h"
#include "cli/front.h"
#include "cli/models.h"
#include "cli/output.h"
#include "falsify/agent_trial.h"
#include "mcp/relay.h"

#include <string.h>
#include <unistd.h>

static const struct flag flags[] = {
    ROOT_FLAG,
    {"propose", NULL, "leave the verdict for 'doxa review'", 0},
    {"trust-model", NULL, "take second opinions without first trying the model on planted claims",
     0},
    {0},
};

/* Adds this call's flags to those that the trial was opened with. */
static json_t *gather_flags(const struct call *call, json_t *earlier)
{
    struct arena *arena = call->arena;
    json_t *all = json_own(arena, json_pack("{s{} s[]}", "model", "roots"));

    json_object_update(all, json_own(arena, json_deep_copy(earlier)));
    json_object_update(json_object_get(all, "model"), call_model_flags(call));
    ARRAY_EACH (root, call_values(call, "root")) {
        /* The next step may be taken from another folder. */
        const char *equals = strchr(*root, '='),
                   *real = equals ? path_real(arena, equals + 1) : NULL;
        const char *absolute =
            real ? arena_printf(arena, "%.*s=%s", (int)(equals - *root), *root, real) : *root;

        json_array_append_new(json_object_get(all, "roots"), json_text(absolute));
    }
    for (const struct flag *flag = flags; flag->name; flag++)
        if (!flag->value && call_has(call, flag->name))
            json_set_flag(all, flag->name, true);
    return all;
}

static struct error *set_up(struct run_settings **out, const struct call *call, const json_t *given)
{
    struct run_settings *run_settings = run_settings_new(call->arena, call->vault, call->dry_run);
    struct strings roots = json_strings(call->arena, json_object_get(given, "roots"));

    *out = run_settings;
    run_settings->trusts_model = json_get_flag(given, "trust-model", false);
    run_settings->proposes = json_get_flag(given, "propose", false);

    struct error *err = call_model(&run_settings->model, call, json_object_get(given, "model"));

    return err ? err : roots_load(&run_settings->roots, call->arena, call->vault, &roots);
}

static struct error *resume(struct run_settings **run_settings, struct agent_trial *driven,
                            json_t **arguments, const struct call *call, const char *argument)
{
    const char *text;
    struct error *err;

    if ((err = call_text(&text, call, text_or(argument, "{}"))) ||
        (err = json_parse(arguments, call->arena, span_of(text))) ||
        (err = agent_trial_load(driven, call->arena, call->vault, call_argument(call, 1))))
        return err;

    json_t *given = gather_flags(call, json_object_get(driven->state, "flags"));

    json_object_set(driven->state, "flags", given);
    return set_up(run_settings, call, given);
}

static struct error *open_trial(struct call *call)
{
    json_t *given = gather_flags(call, NULL);
    struct strings refs = {call->arguments.items + 1, call->arguments.count - 1, 0};
    struct agent_trial driven;
    struct run_settings *run_settings;
    struct error *err;

    if ((err = set_up(&run_settings, call, given)) ||
        (err = agent_trial_open(&driven, run_settings, &refs, given)))
        return err;
    print_json(call->arena, agent_trial_opening_json(call->arena, &driven));
    return NULL;
}

static struct error *probe(struct call *call)
{
    json_t *arguments;
    const struct numbered_observation *observation;
    struct agent_trial driven;
    struct run_settings *run_settings;
    struct error *err;

    if ((err = resume(&run_settings, &driven, &arguments, call, call_argument(call, 3))) ||
        (err = agent_trial_probe(&observation, run_settings, &driven, call_argument(call, 2),
                                 arguments)))
        return err;
    print_json(call->arena, agent_trial_probe_json(call->arena, observation));
    return NULL;
}

static struct error *give_verdict(struct call *call)
{
    json_t *given, *items = json_new_array(call->arena);
    struct agent_trial driven;
    struct agent_verdicts verdicts;
    struct run_settings *run_settings;
    struct error *err;

    if ((err = resume(&run_settings, &driven, &given, call, call_argument(call, 2))) ||
        (err = agent_trial_verdicts(&verdicts, run_settings, &driven, given)))
        return err;
    ARRAY_EACH (verdict, &verdicts)
        json_array_append(items, agent_trial_verdict_json(call->arena, &driven, verdict));
    if (json_is_array(given))
        print_items(call->arena, items);
    else
        print_json(call->arena, json_array_get(items, 0));
    return NULL;
}

static struct error *relay(struct call *call)
{
    return relay_serve(call->arena, STDIN_FILENO, STDOUT_FILENO, DOXA_VERSION,
                       call_argument(call, 1));
}

static struct error *run(struct call *call)
{
    static const struct {
        const char *name;
        size_t least, most;
        struct error *(*run)(struct call *call);
    } steps[] = {{"open", 1, SIZE_MAX, open_trial},
                 {"probe", 3, 4, probe},
                 {"verdict", 3, 3, give_verdict},
                 {"relay", 2, 2, relay}};
    size_t count = call->arguments.count;

    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (!text_equal(call_argument(call, 0), steps[i].name) || count < steps[i].least ||
            count > steps[i].most)
            continue;

        /* The relay runs in an agent's empty folder. */
        struct error *err =
            steps[i].run == relay ? NULL : vault_open(&call->vault, call->arena, call->folder);

        return err ? err : steps[i].run(call);
    }
    return error_new(
        ERROR_INPUT,
        "usage: doxa trial open [REF...] | probe TRIAL TOOL JSON | verdict TRIAL JSON");
}

const struct command command_trial = {
    .name = "trial",
    .usage = "open [REF...]\nprobe TRIAL TOOL [JSON]\nverdict TRIAL JSON\nrelay SOCKET",
    .summary = "let a running agent drive a trial itself, through the same gate",
    .group = GROUP_CHECKING,
    .needs = NEEDS_NOTHING,
    .least = 1,
    .most = MANY,
    .writes = true,
    .flags = {flags, model_flags},
    .run = run,
};
