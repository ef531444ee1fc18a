#include "change/check.h"
#include "cli/writing.h"
#include "upkeep/missing.h"

static const struct flag flags[] = {
    ROOT_FLAG,
    {0},
};

static void print_outcomes(const struct call *call, const struct measurements *done)
{
    static const enum style styles[] = {
        [CHECK_PASS] = STYLE_GOOD, [CHECK_FAIL] = STYLE_BAD, [CHECK_UNKNOWN] = STYLE_DOUBT};
    size_t counts[COUNT_OF(styles)] = {0};

    ARRAY_EACH (item, done) {
        const struct check_result *result = &item->result;

        counts[result->outcome]++;
        say_in(styles[result->outcome], "%-8s", check_outcome_name(result->outcome));
        say("%s\n", text_excerpt(call->arena, item->memory->text, 200));
        say_in(STYLE_DIM, "        %s:%zu", item->memory->path, item->memory->line);
        if (result->pointer)
            say("  its check %s\n", check_sighting(call->arena, result));
        else
            say("  %s\n", result->observed);
        if (measurement_gap(call->arena, item))
            say_in(STYLE_DOUBT, "        not measured by doxa: %s\n",
                   measurement_gap(call->arena, item));
    }
    if (done->count)
        say("%zu passed, %zu failed, %zu unknown.\n", counts[CHECK_PASS], counts[CHECK_FAIL],
            counts[CHECK_UNKNOWN]);
    else
        say("No claim has a check yet; see doxa-check(1).\n");
}

static struct error *run(struct call *call)
{
    struct roots roots;
    struct check_request request = {.refs = call->arguments, .roots = &roots};
    struct receipt receipt;
    struct error *err;

    if ((err = call_roots(&roots, call)) ||
        (err = change_follow_rewordings(call->arena, call->vault, call->dry_run)) ||
        (err = change_check(&receipt, call->arena, call->vault, &request, call->dry_run)))
        return err;

    json_t *json = receipt_json(call, &receipt, NULL), *items = json_new_array(call->arena);

    ARRAY_EACH (item, &request.done) {
        call->found_problems |= item->result.outcome == CHECK_FAIL;
        if (call->json)
            json_array_append(items, measurement_json(call->arena, item));
    }
    json_object_set(json, "items", items);
    if (call->json) {
        print_json(call->arena, json);
    } else {
        print_outcomes(call, &request.done);
        print_receipt(call, &receipt);
    }
    return NULL;
}

const struct command command_check = {
    .name = "check",
    .usage = "[REF...]",
    .summary = "run checks: a pass renews a claim, and a failure disputes it",
    .group = GROUP_CHECKING,
    .needs = NEEDS_VAULT,
    .most = MANY,
    .writes = true,
    .flags = {flags},
    .run = run,
};
