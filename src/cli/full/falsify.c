#include "cli/models.h"
#include "cli/results.h"
#include "falsify/run.h"
#include "vault/job.h"

#include <stdio.h>

static const struct flag flags[] = {
    {"limit", "N", "try at most N claims", 'n'},
    ROOT_FLAG,
    {"propose", NULL, "leave every verdict for 'doxa review'", 0},
    {"trust-model", NULL, "apply verdicts without first trying the model on planted claims", 0},
    {"requalify", NULL, "try the model on the planted claims again", 0},
    {"steps", "N", "replies of the model in one trial; 16", 0},
    {"claims-at-once", "N", "in one trial; 15, or fewer if the model needs that", 0},
    {"tokens", "N", "for the whole run; 400,000, unless there is a limit", 0},
    {"max-output-tokens", "N", "for one reply of the model", 0},
    {"time", "TIME", "for the whole run, such as 90m; 2h", 0},
    {"max-burials", "N", "later burials wait for review; a quarter of the claims, and at least 5",
     0},
    {"quiet", NULL, "print only what was corrected or disputed, or waits for review", 'q'},
    {0},
};

struct falsify_tally {
    struct call *call;
    json_t *items;
    size_t effects[EFFECT_ASK + 1], waiting;
    bool has_news;
};

static bool needs_attention(const struct result *result)
{
    if (result->is_old_news)
        return false;
    return result->waiting || (result->effect != EFFECT_NONE && result->effect != EFFECT_MEASURE &&
                               result->effect != EFFECT_SET_ASIDE);
}

static void report(void *context, const struct result *result)
{
    struct falsify_tally *tally = context;

    tally->effects[result->effect] += result->by && !(result->waiting && !result->effect);
    tally->waiting += result->waiting;
    if (tally->call->json)
        json_array_append_new(tally->items,
                              json_deep_copy(result_json(tally->call->arena, result)));
    else if (!call_has(tally->call, "quiet") || needs_attention(result))
        print_result(tally->call, result);
    tally->has_news |= needs_attention(result);
    fflush(stdout);
}

static struct error *read_budget(struct run *run, const struct call *call)
{
    struct budget *budget = &run->budget;
    struct error *err;

    if ((err = call_count(&budget->claims, call, "limit")) ||
        (err = call_count(&budget->burials, call, "max-burials")) ||
        (err = call_count(&budget->tokens, call, "tokens")) ||
        (err = call_count(&run->run_settings->limits.steps, call, "steps")) ||
        (err = call_count(&run->run_settings->limits.claims, call, "claims-at-once")))
        return err;
    return error_context(
        model_parse_time(&budget->time_ms, text_or(call_value(call, "time"), "2h")), "--time");
}

static json_t *estimate_json(struct arena *arena, const struct run_estimate *estimate)
{
    json_t *json = json_new_object(arena);

    json_set_count(json, "trials", estimate->trials);
    json_set_count(json, "claims", estimate->claims);
    json_set_count(json, "requests", estimate->requests);
    json_set_count(json, "tokens", estimate->tokens);
    return json;
}

static json_t *summary_json(const struct run *run, const struct falsify_tally *tally)
{
    const struct run_settings *run_settings = run->run_settings;
    struct model_usage spent =
        run_settings->model ? run_settings->model->usage : (struct model_usage){0};
    json_t *json = json_new_object(run_settings->arena),
           *usage = json_new_object(run_settings->arena);

    json_set_count(usage, "checks", run->usage.checks);
    json_set_count(usage, "trials", run->usage.trials);
    json_set_count(usage, "claims", run->usage.claims);
    json_set_count(usage, "requests", spent.requests);
    json_set_count(usage, "input_tokens", spent.input_tokens);
    json_set_count(usage, "cached_tokens", spent.cached_tokens);
    json_set_count(usage, "output_tokens", spent.output_tokens);
    json_object_set_new(usage, "seconds", json_rounded((double)run->usage.elapsed_ms / 1000));
    json_object_set(json, "items", tally->items);
    json_object_set(json, "usage", usage);
    if (run_settings->dry_run)
        json_object_set(json, "estimate", estimate_json(run_settings->arena, &run->usage.estimate));
    json_set_text(json, "model",
                  run_settings->model ? model_label(run_settings->arena, run_settings->model)
                                      : NULL);
    json_object_set(json, "qualified",
                    run_settings->qualification.summary
                        ? json_boolean(run_settings->qualification.passed)
                        : json_null());
    json_set_text(json, "qualification", run_settings->qualification.summary);
    json_set_count(json, "untried", run->usage.untried);
    json_set_count(json, "resting", run->usage.resting);
    json_set_text(json, "stopped", run->usage.stopped);
    return json;
}

static void print_totals(const struct run *run, const struct falsify_tally *tally)
{
    static const char *const words[] = {"unsettled", "survived", "refuted",
                                        "disputed",  "refined",  "set aside"};
    struct arena *arena = tally->call->arena;
    const struct model *model = run->run_settings->model;
    struct strings parts = {0};

    for (size_t i = 1; i <= COUNT_OF(words); i++) {
        size_t effect = i % COUNT_OF(words);

        if (tally->effects[effect])
            ARRAY_PUSH(arena, &parts,
                       arena_printf(arena, "%zu %s", tally->effects[effect], words[effect]));
    }
    if (tally->waiting)
        ARRAY_PUSH(arena, &parts, arena_printf(arena, "%zu for 'doxa review'", tally->waiting));
    if (parts.count)
        say_in(STYLE_BOLD, "\n%s.\n", strings_join(arena, &parts, ", "));
    say("%s and %s", text_count(arena, run->usage.checks, "check"),
        text_count(arena, run->usage.trials, "trial"));
    if (run->usage.claims > run->usage.trials)
        say(" of %zu claims", run->usage.claims);
    say(" in %.1f s", (double)run->usage.elapsed_ms / 1000);
    if (model && model->usage.requests)
        say(": %s to %s, %zu tokens in and %zu out",
            text_count(arena, model->usage.requests, "request"), model_label(arena, model),
            model->usage.input_tokens, model->usage.output_tokens);
    say(".\n");
}

static void print_estimate(const struct run *run, struct arena *arena)
{
    const struct run_estimate *estimate = &run->usage.estimate;

    say("A model would try %s in %s: about %zu requests and %zu,000 tokens.\n",
        text_count(arena, estimate->claims, "claim"), text_count(arena, estimate->trials, "trial"),
        estimate->requests, (estimate->tokens + 999) / 1000);
    if (run->usage.stopped)
        say("That leaves %s beyond --%s.\n",
            text_count(arena, run->usage.untried - estimate->claims, "claim"), run->usage.stopped);
}

static void print_advice(const struct run *run, const struct call *call)
{
    const struct qualification *qualification = &run->run_settings->qualification;
    const char *untried = text_count(call->arena, run->usage.untried, "claim");

    if (qualification->summary && !qualification->passed)
        say_in(STYLE_DOUBT, "The model has not qualified (%s), so its verdicts wait for review.\n",
               qualification->summary);
    else if (qualification->summary && !qualification->remembered)
        say("The model has qualified: %s.\n", qualification->summary);
    if (run->usage.resting)
        say("Left to rest after an earlier trial: %s.\n",
            text_count(call->arena, run->usage.resting, "claim"));
    if (run->usage.estimate.claims && !run->usage.claims)
        print_estimate(run, call->arena);
    else if (run->usage.stopped)
        say("Stopped by --%s, with %s left.\n", run->usage.stopped, untried);
    else if (run->usage.untried)
        say("No model is set. With one, doxa would try to refute %s that no check settles, and\n"
            "leave checks for what survives. See --provider, or doxa-falsify(1).\n",
            untried);
    if (call->dry_run)
        say("A dry run: nothing was written.\n");
}

static struct error *run(struct call *call)
{
    struct run_settings *run_settings = run_settings_new(call->arena, call->vault, call->dry_run);
    struct falsify_tally tally = {.call = call, .items = json_new_array(call->arena)};
    struct run run = {
        .run_settings = run_settings, .refs = call->arguments, .report = report, .context = &tally};
    bool is_job = !run.refs.count && !call->dry_run;
    const char *skipped = NULL;
    json_t *chosen = call_model_flags(call);
    struct error *err = NULL;

    run_settings->trusts_model = call_has(call, "trust-model");
    run_settings->requalifies = call_has(call, "requalify");
    run_settings->proposes = call_has(call, "propose");
    json_set_present(chosen, "max_output_tokens", call_value(call, "max-output-tokens"));
    if ((err = read_budget(&run, call)) ||
        (is_job && (err = job_begin(&skipped, call->arena, call->vault, JOB_FALSIFY))))
        return err;
    if (!skipped && !(err = call_model(&run_settings->model, call, chosen)) &&
        !(err = call_roots(&run_settings->roots, call)))
        err = falsify_run(&run);
    if (is_job && !skipped)
        job_end(call->vault, JOB_FALSIFY, err);

    /* After a failure, what was finished is still told. */
    if (call->json && (!err || json_array_size(tally.items))) {
        print_json(call->arena, summary_json(&run, &tally));
    } else if (!call->json && !err && !skipped && (tally.has_news || !call_has(call, "quiet"))) {
        print_totals(&run, &tally);
        print_advice(&run, call);
    }
    if (is_job && call_has(call, "quiet"))
        job_drop_old_warnings(call->vault, JOB_FALSIFY);
    return err;
}

const struct command command_falsify = {
    .name = "falsify",
    .usage = "[REF...]",
    .summary = "try to prove claims wrong: checks first, then trials with a model",
    .group = GROUP_CHECKING,
    .needs = NEEDS_VAULT,
    .most = MANY,
    .writes = true,
    .flags = {flags, model_flags},
    .run = run,
};
