#include "upkeep/decay.h"
#include "cli/pairs.h"
#include "cli/writing.h"
#include "vault/job.h"

static const struct flag flags[] = {
    ROOT_FLAG,
    {"quiet", NULL, "print only what is newly wrong", 'q'},
    {0},
};

static void print_event(const struct call *call, enum style style, const char *event,
                        const struct memory *memory, const char *why)
{
    say_in(style, "%-10s", event);
    say("%s:%zu: %s\n", memory->path, memory->line, text_excerpt(call->arena, memory->text, 200));
    if (why)
        say("          %s\n", why);
}

static void print_audited(const struct call *call, const struct audit_action *action)
{
    if (action->replacement) {
        print_event(call, STYLE_DOUBT, "corrected", action->seen, action->reason);
        say("          now: %s\n", text_excerpt(call->arena, action->replacement->text, 200));
    } else if (action->dead) {
        print_event(call, STYLE_BAD, "disputed", action->memory, action->reason);
    } else if (!call_has(call, "quiet")) {
        print_event(call, STYLE_GOOD, "cleared", action->memory, NULL);
    }
    if (action->diff)
        say("%s", action->diff);
}

/* Whether the night's mail has this dispute already, from the claim's own check. */
static bool check_said_so(const struct decay_result *result, const struct audit_action *action)
{
    if (!action->dead || action->replacement)
        return false;
    ARRAY_EACH (item, &result->checks) {
        if (item->recorded && item->result.outcome == CHECK_FAIL &&
            text_equal(item->memory->path, action->memory->path) &&
            text_equal(item->memory->text, action->memory->text))
            return true;
    }
    return false;
}

static void print_day(const struct call *call, const struct receipt *receipt,
                      const struct decay_result *result)
{
    struct arena *arena = call->arena;
    bool all = !call_has(call, "quiet") && (receipt->changed || call->dry_run);

    if (all && result->edited.count && call->vault->settings.commits)
        say("%-10s%s by hand\n", "edited", text_count(arena, result->edited.count, "file"));
    ARRAY_EACH (item, &result->checks) {
        if (all && item->recorded && item->result.outcome == CHECK_PASS)
            print_event(call, STYLE_GOOD,
                        item->memory->counts_as == VERIFIED_MEASURED ? "renewed" : "cleared",
                        item->memory, measurement_gap(arena, item));
        else if (item->recorded && item->result.outcome == CHECK_FAIL)
            print_event(call, STYLE_BAD, item->memory->role == ROLE_RULE ? "violated" : "disputed",
                        item->memory,
                        arena_printf(arena, "its check %s", check_sighting(arena, &item->result)));
    }
    ARRAY_EACH (action, &result->audited) {
        if (action->diff || !check_said_so(result, action))
            print_audited(call, action);
    }
    print_new_conflicts(call, &result->conflicts);
    ARRAY_EACH (memory, &result->gone_stale) {
        if (all)
            print_event(call, STYLE_DOUBT, "stale", *memory, NULL);
    }
    if (all || call->dry_run)
        print_receipt(call, receipt);
}

static json_t *day_json(const struct call *call, const struct receipt *receipt,
                        const struct decay_result *result)
{
    struct arena *arena = call->arena;
    json_t *json = receipt_json(call, receipt, NULL), *checks = json_new_array(arena);
    struct memories disputed = {0}, cleared = {0}, corrected = {0};

    ARRAY_EACH (item, &result->checks) {
        if (item->recorded || !measurement_is_witness(item))
            json_array_append(checks, measurement_json(arena, item));
    }
    ARRAY_EACH (action, &result->audited) {
        if (action->replacement)
            ARRAY_PUSH(arena, &corrected, action->replacement);
        else
            ARRAY_PUSH(arena, action->dead ? &disputed : &cleared, action->memory);
    }
    json_set_text(json, "skipped", result->skipped);
    json_object_set(json, "edited", strings_json(arena, &result->edited));
    json_object_set(json, "items", checks);
    json_object_set(json, "dead_references", memories_json(arena, &disputed));
    json_object_set(json, "cleared", memories_json(arena, &cleared));
    json_object_set(json, "corrected", memories_json(arena, &corrected));
    json_object_set(json, "conflicts", conflicts_json(arena, &result->conflicts));
    json_object_set(json, "stale", memories_json(arena, &result->gone_stale));
    return json;
}

static struct error *run(struct call *call)
{
    struct decay_result result;
    struct receipt receipt;
    struct roots roots;
    struct error *err;

    if ((err = call_roots(&roots, call)) ||
        (err = change_decay(&receipt, &result, call->arena, call->vault, &roots, call->dry_run)))
        return err;
    if (call->json)
        print_json(call->arena, day_json(call, &receipt, &result));
    else
        print_day(call, &receipt, &result);
    if (call_has(call, "quiet") && !call->dry_run)
        job_drop_old_warnings(call->vault, JOB_DECAY);
    return NULL;
}

const struct command command_decay = {
    .name = "decay",
    .summary = "the daily job: run checks, audit, and mark what has gone stale",
    .group = GROUP_CHECKING,
    .needs = NEEDS_VAULT,
    .writes = true,
    .flags = {flags},
    .run = run,
};
