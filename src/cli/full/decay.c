#include "upkeep/decay.h"
#include "cli/writing.h"

static const struct flag flags[] = {
    ROOT_FLAG,
    {"quiet", NULL, "print only the claims that it disputes", 'q'},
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

static void print_day(const struct call *call, const struct decay_result *result)
{
    struct arena *arena = call->arena;
    bool all = !call_has(call, "quiet");

    if (all && result->edited.count && call->vault->settings.commits)
        say("%-10s%s by hand\n", "edited", text_count(arena, result->edited.count, "file"));
    ARRAY_EACH (item, &result->checks) {
        if (all && item->recorded && item->result.outcome == CHECK_PASS)
            print_event(call, STYLE_GOOD, "renewed", item->memory, NULL);
        else if (item->recorded && item->result.outcome == CHECK_FAIL)
            print_event(call, STYLE_BAD, "disputed", item->memory,
                        arena_printf(arena, "its check saw \"%s\" in %s", item->result.observed,
                                     item->result.pointer));
    }
    ARRAY_EACH (action, &result->audited)
        if (all || action->dead)
            print_event(call, action->dead ? STYLE_BAD : STYLE_GOOD,
                        action->dead ? "disputed" : "cleared", action->memory,
                        action->dead ? audit_describe(arena, action->dead) : NULL);
    ARRAY_EACH (memory, &result->gone_stale)
        if (all)
            print_event(call, STYLE_DOUBT, "stale", *memory, NULL);
}

static json_t *day_json(const struct call *call, const struct receipt *receipt,
                        const struct decay_result *result)
{
    struct arena *arena = call->arena;
    json_t *json = receipt_json(call, receipt, NULL), *checks = json_new_array(arena);
    struct memories disputed = {0}, cleared = {0};

    ARRAY_EACH (item, &result->checks)
        json_array_append(checks, measurement_json(arena, item));
    ARRAY_EACH (action, &result->audited)
        ARRAY_PUSH(arena, action->dead ? &disputed : &cleared, action->memory);
    json_set_text(json, "skipped", result->skipped);
    json_object_set(json, "edited", strings_json(arena, &result->edited));
    json_object_set(json, "items", checks);
    json_object_set(json, "dead_references", memories_json(arena, &disputed));
    json_object_set(json, "cleared", memories_json(arena, &cleared));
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
    if (call->json) {
        print_json(call->arena, day_json(call, &receipt, &result));
    } else if (receipt.changed || call->dry_run) {
        print_day(call, &result);
        if (call->dry_run || !call_has(call, "quiet"))
            print_receipt(call, &receipt);
    }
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
