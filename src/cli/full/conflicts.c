#include "change/link.h"
#include "cli/models.h"
#include "cli/pairs.h"
#include "cli/recorded.h"
#include "falsify/judge.h"
#include "query/conflicts_across.h"

enum { MOST_SHOWN = 20, MOST_JUDGED = 200 };

static const struct flag flags[] = {
    {"all", NULL, "show every pair, not only the first 20 of each sort", 0},
    {"record", NULL, "make rivals of the certain conflicts", 0},
    {"dismiss", NULL, "remember that A and B do not conflict", 0},
    {"groups", NULL, "print the claims in groups by subject, for a judge to read", 0},
    {"judge", NULL, "ask the model to find the conflicts in each group", 0},
    {"limit", "N", "the most groups to ask it about; 200 by default", 'n'},
    {0},
};

static void print_some(const struct call *call, const struct conflicts *conflicts,
                       enum conflict_level level)
{
    size_t count = 0, most = call_has(call, "all") ? SIZE_MAX : MOST_SHOWN;

    ARRAY_EACH (conflict, conflicts) {
        if (conflict->finding.level == level && count++ < most) {
            print_conflict(call, conflict);
            say("\n");
        }
    }
    if (count > most)
        say_in(STYLE_DIM, "And %zu more like these; --all shows them.\n\n", count - most);
}

static void print_report(const struct call *call, const struct conflict_report *report)
{
    print_some(call, &report->items, CONFLICT_CERTAIN);
    print_some(call, &report->items, CONFLICT_POSSIBLE);
    print_some(call, &report->echoes, CONFLICT_DUPLICATE);
    print_some(call, &report->duplicates, CONFLICT_DUPLICATE);
    say("%s", conflict_report_summary(call->arena, report));
    if (report->dismissed)
        say("; %zu dismissed", report->dismissed);
    if (report->cleared)
        say("; %zu cleared by a model", report->cleared);
    say(".\n");
}

static struct error *find(struct conflict_report *out, const struct call *call)
{
    struct note_cache note_cache = {.arena = call->arena, .vault = call->vault};
    struct error *err;

    if ((err = index_fresh(call->vault)) || (err = query_conflicts(out, &note_cache)))
        return err;
    return conflicts_add_private(out, &note_cache);
}

static struct error *judge(struct judging *judging, const struct call *call)
{
    struct model *model;
    struct error *err;

    if ((err = call_count(&judging->limit, call, "limit")) ||
        (err = call_model(&model, call, call_model_flags(call))))
        return err;
    if (!model)
        return error_new(ERROR_INPUT,
                         "--judge needs a model; name one with --model, or see doxa-config(1)");
    if ((err = index_fresh(call->vault)) ||
        (err = judge_conflicts(judging, call->arena, call->vault, model)))
        return err;
    if (judging->unanswered || judging->waiting)
        vault_warn(call->vault, "%s not judged; run it again to go on",
                   text_count(call->arena, judging->unanswered + judging->waiting, "group"));
    return NULL;
}

static struct error *print_groups(const struct call *call)
{
    struct conflict_groups groups;
    struct error *err;

    if (call_has(call, "record") || call_has(call, "judge"))
        return error_new(ERROR_INPUT, "--groups goes with neither --record nor --judge");
    if ((err = index_fresh(call->vault)) ||
        (err = query_conflict_groups(&groups, call->arena, call->vault)))
        return err;
    if (call->json) {
        print_json(call->arena, conflict_groups_json(call->arena, &groups));
        return NULL;
    }
    for (size_t i = 0; i < groups.count; i++) {
        say_in(STYLE_DIM, "Group %zu\n", i + 1);
        say("%s\n", conflict_group_text(call->arena, &groups.items[i]));
    }
    say("%s.\n", text_count(call->arena, groups.count, "group"));
    return NULL;
}

static struct error *dismiss(const struct call *call)
{
    struct link_request request = {.from = call_argument(call, 0), .to = call_argument(call, 1)};
    struct receipt receipt;
    struct error *err;

    if (call_has(call, "record") || call_has(call, "judge") || call_has(call, "groups"))
        return error_new(ERROR_INPUT, "--dismiss goes with none of --record, --judge and --groups");
    if (!(err = call_expect(call, 2, "--dismiss A B")) &&
        !(err = change_dismiss(&receipt, call->arena, call->vault, &request, call->dry_run)))
        print_recorded(call, &receipt, "Dismissed as", request.entry);
    return err;
}

static struct error *run(struct call *call)
{
    struct judging judging = {.limit = MOST_JUDGED};
    struct conflict_report report;
    struct receipt receipt = {0};
    bool records = call_has(call, "record");
    size_t recorded = 0;
    struct error *err;

    if (call_has(call, "dismiss") || call->arguments.count)
        return call_has(call, "dismiss") ? dismiss(call) : call_expect(call, 0, "--dismiss A B");
    if (call_has(call, "groups"))
        return print_groups(call);
    if ((call_has(call, "judge") && (err = judge(&judging, call))) ||
        (records && (err = change_record_conflicts(&receipt, call->arena, call->vault, &recorded,
                                                   call->dry_run))) ||
        (err = find(&report, call)))
        return err;
    if (call->json) {
        json_t *json = conflict_report_json(call->arena, &report);

        json_set_count(json, "judged", judging.pairs);
        json_set_count(json, "judged_groups", judging.groups);
        json_set_count(json, "recorded", recorded);
        if (records)
            json_object_update(json, receipt_json(call, &receipt, NULL));
        print_json(call->arena, json);
        return NULL;
    }
    print_report(call, &report);
    if (records)
        say("Recorded %s as rivals.\n", text_count(call->arena, recorded, "new pair"));
    print_receipt(call, &receipt);
    return NULL;
}

const struct command command_conflicts = {
    .name = "conflicts",
    .usage = "\n--dismiss A B",
    .summary = "find claims that clash, repeat each other, or echo a buried one",
    .group = GROUP_BELIEFS,
    .needs = NEEDS_VAULT,
    .most = 2,
    .writes = true,
    .flags = {flags, model_flags},
    .run = run,
};
