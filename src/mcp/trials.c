/* The steps of a trial that the client drives. */
#include "falsify/agent_trial.h"
#include "falsify/fence.h"
#include "falsify/offered_check.h"
#include "mcp/tool.h"
#include "query/joint.h"

/* The machine settings alone give the roots and the model. Of the flags of a trial that was opened
 * on the command line, only the one that holds a verdict back counts. */
static struct error *convene(struct run_settings **out, const struct tool_call *call,
                             const json_t *flags)
{
    struct run_settings *run_settings = run_settings_new(call->arena, call->vault, call->dry_run);

    *out = run_settings;
    run_settings->proposes = json_get_flag(flags, "propose", false);

    struct error *err =
        model_of_machine(&run_settings->model, call->arena, call->vault->machine, NULL);

    return err ? err : roots_load(&run_settings->roots, call->arena, call->vault, NULL);
}

/* The trial may have been opened on a claim of the project's private vault. */
static struct error *resume(struct run_settings **run_settings, struct agent_trial *driven,
                            struct tool_call *call)
{
    struct vaults vaults = joint_vaults(call->arena, call->vault);
    const char *id = json_get_text(call->arguments, "trial"), *source = call->vault->source;
    struct error *err = NULL;

    ARRAY_EACH (vault, &vaults) {
        error_free(err);
        call->vault = *vault;
        call->vault->source = source;
        err = agent_trial_load(driven, call->arena, call->vault, id);
        if (!err || err->kind != ERROR_MISSING)
            break;
    }
    return err ? err : convene(run_settings, call, json_object_get(driven->state, "flags"));
}

static void tell_parameters(struct tool_call *call, const json_t *schema)
{
    const char *name;
    json_t *property;

    json_object_foreach (json_object_get(schema, "properties"), name, property) {
        struct strings choices = json_strings(call->arena, json_object_get(property, "enum"));

        buffer_printf(&call->text, "  %s (%s)%s%s\n", name,
                      choices.count ? strings_join(call->arena, &choices, "|")
                                    : json_get_text(property, "type"),
                      json_get_text(property, "description") ? ": " : "",
                      text_or(json_get_text(property, "description"), ""));
    }
}

static void tell_tools(struct tool_call *call, const json_t *tools)
{
    const json_t *tool;
    size_t i;

    buffer_add_text(&call->text, "\n\nThe probes of trial_probe, and their arguments:\n");
    json_array_foreach (tools, i, tool) {
        const char *name = json_get_text(tool, "name");
        const json_t *schema = json_object_get(tool, "parameters");

        /* The verdict's own schema is in the list of tools, but for its check. */
        if (!probe_is_tool(name)) {
            name = "\nThe check of trial_verdict";
            tool = schema = json_object_get(json_object_get(schema, "properties"), "check");
        }
        buffer_printf(&call->text, "%s: %s\n", name, json_get_text(tool, "description"));
        tell_parameters(call, schema);
    }
}

/* Those of `ref` and `refs`. */
static struct strings refs_of(const struct tool_call *call)
{
    struct strings refs = json_strings(call->arena, json_object_get(call->arguments, "refs"));

    if (json_get_text(call->arguments, "ref"))
        ARRAY_PUSH(call->arena, &refs, json_get_text(call->arguments, "ref"));
    ARRAY_EACH (ref, &refs)
        *ref = tool_ref(call, *ref);
    return refs;
}

struct error *tool_trial_open(struct tool_call *call)
{
    struct strings refs = refs_of(call);
    struct agent_trial driven;
    struct run_settings *run_settings;
    struct error *err;

    if ((err = convene(&run_settings, call, NULL)) ||
        (err = agent_trial_open(&driven, run_settings, &refs, json_new_object(call->arena))))
        return err;
    if (!run_settings->roots.count)
        vault_warn(call->vault, NO_ROOT_ADVICE);
    call->json = agent_trial_opening_json(call->arena, &driven);
    if (!driven.id) {
        buffer_add_text(&call->text, "No claim awaits a trial.\n");
        return NULL;
    }
    buffer_printf(
        &call->text,
        "Trial %s is open. Probe with trial_probe; `verdict` below is trial_verdict.\n\n%s\n%s",
        driven.id, json_get_text(call->json, "instructions"), json_get_text(call->json, "prompt"));
    tell_tools(call, json_object_get(call->json, "tools"));
    if (driven.left)
        buffer_printf(&call->text, "\nLeft for later trials: %s.\n",
                      text_count(call->arena, driven.left, "claim"));
    return NULL;
}

struct error *tool_trial_probe(struct tool_call *call)
{
    json_t *arguments = json_object_get(call->arguments, "arguments");
    const struct numbered_observation *observation;
    struct agent_trial driven;
    struct run_settings *run_settings;
    struct error *err;

    if ((err = resume(&run_settings, &driven, call)) ||
        (err = agent_trial_probe(&observation, run_settings, &driven,
                                 json_get_text(call->arguments, "probe"),
                                 arguments ? arguments : json_new_object(call->arena))))
        return err;
    call->json = agent_trial_probe_json(call->arena, observation);
    call->is_error = observation->seen.state >= OBSERVATION_REFUSED;
    fence_add(&call->text, arena_printf(call->arena, "Observation %zu", observation->number),
              json_get_text(call->json, "output"));
    return NULL;
}

static void tell_result(struct tool_call *call, const struct result *result)
{
    buffer_printf(&call->text, "Outcome: %s. Effect: %s.%s\n", result_outcome(result),
                  effect_name(result->effect),
                  result->waiting ? " It waits for a person to run 'doxa review'." : "");
    tell_field(call, "reason", result->verdict.reason);
    tell_field(call, "remark", result->verdict.remark);
    if (result->memory)
        tell_memory(call, "", result->memory);
    if (result->replacement)
        tell_memory(call, "It now reads: ", result->replacement);
    tell_diff(call, result->diff);
}

struct error *tool_trial_verdict(struct tool_call *call)
{
    struct agent_trial driven;
    struct agent_verdicts verdicts;
    struct run_settings *run_settings;
    struct error *err;

    if ((err = resume(&run_settings, &driven, call)) ||
        (err = agent_trial_verdicts(&verdicts, run_settings, &driven, call->arguments)))
        return err;

    const struct agent_verdict *verdict = &verdicts.items[0];
    const json_t *remaining = agent_trial_remaining(call->arena, &driven);

    call->json = agent_trial_verdict_json(call->arena, &driven, verdict);
    call->is_error = verdict->objection != NULL;
    if (verdict->objection) {
        buffer_printf(&call->text, "Not accepted. %s You have one more try.\n", verdict->objection);
        return NULL;
    }
    if (!json_array_size(remaining))
        buffer_add_text(&call->text, "The trial is over. ");
    tell_result(call, &verdict->result);
    if (json_array_size(remaining))
        buffer_printf(&call->text, "Claims still open: %s\n", json_format(call->arena, remaining));
    return NULL;
}
