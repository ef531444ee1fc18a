/* The steps of a trial that the client drives. */
#include "falsify/fence.h"
#include "falsify/agent_trial.h"
#include "falsify/offered_check.h"
#include "mcp/tool.h"

/* The machine settings alone give the roots and the model. Of the flags of a trial that was opened
 * on the command line, only the one that holds a verdict back counts. */
static struct error *convene(struct court **out, const struct tool_call *call, const json_t *flags)
{
    struct court *court = *out = arena_alloc(call->arena, sizeof *court);

    *court = (struct court){.arena = call->arena,
                            .vault = call->vault,
                            .steps = DEFAULT_STEPS,
                            .proposes = json_get_flag(flags, "propose", false),
                            .dry_run = call->dry_run};

    struct error *err = model_of_machine(&court->model, call->arena, call->vault->machine, NULL);

    return err ? err : roots_load(&court->roots, call->arena, call->vault, NULL);
}

static struct error *resume(struct court **court, struct outside_trial *outside,
                            const struct tool_call *call)
{
    struct error *err =
        outside_load(outside, call->arena, call->vault, json_get_text(call->arguments, "trial"));

    return err ? err : convene(court, call, json_object_get(outside->state, "flags"));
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

struct error *tool_trial_open(struct tool_call *call)
{
    struct outside_trial outside;
    struct court *court;
    struct error *err;

    if ((err = convene(&court, call, NULL)) ||
        (err = outside_open(&outside, court, tool_ref(call, json_get_text(call->arguments, "ref")),
                            json_new_object(call->arena))))
        return err;
    if (!court->roots.count)
        vault_warn(call->vault, NO_ROOT_ADVICE);
    call->json = outside_opening_json(call->arena, &outside);
    buffer_printf(
        &call->text,
        "Trial %s is open. Probe with trial_probe; `verdict` below is trial_verdict.\n\n%s\n%s",
        outside.id, json_get_text(call->json, "instructions"), json_get_text(call->json, "prompt"));
    tell_tools(call, json_object_get(call->json, "tools"));
    return NULL;
}

struct error *tool_trial_probe(struct tool_call *call)
{
    json_t *arguments = json_object_get(call->arguments, "arguments");
    const struct observation *observation;
    struct outside_trial outside;
    struct court *court;
    struct error *err;

    if ((err = resume(&court, &outside, call)) ||
        (err = outside_probe(&observation, court, &outside, json_get_text(call->arguments, "probe"),
                             arguments ? arguments : json_new_object(call->arena))))
        return err;
    call->json = outside_probe_json(call->arena, &outside, observation);
    call->is_error = observation->state >= OBSERVATION_REFUSED;
    fence_add(&call->text,
              arena_printf(call->arena, "Observation %zu", outside.trial->observations.count),
              json_get_text(call->json, "output"));
    return NULL;
}

static void tell_result(struct tool_call *call, const struct result *result)
{
    buffer_printf(&call->text, "The trial is over. Outcome: %s. Effect: %s.%s\n",
                  result_outcome(result), effect_name(result->effect),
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
    json_t *verdict = json_own(call->arena, json_copy(call->arguments));
    struct outside_trial outside;
    struct result result;
    struct court *court;
    const char *objection;
    struct error *err;

    json_object_del(verdict, "trial");
    if ((err = resume(&court, &outside, call)) ||
        (err = outside_verdict(&result, &objection, court, &outside, verdict)))
        return err;
    call->json = outside_verdict_json(call->arena, &result, objection);
    if ((call->is_error = objection != NULL))
        buffer_printf(&call->text, "Not accepted. %s You have one more try.\n", objection);
    else
        tell_result(call, &result);
    return NULL;
}
