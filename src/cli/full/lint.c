#include "upkeep/lint.h"
#include "cli/passed_over.h"
#include "cli/writing.h"
#include "index/index.h"

static const struct flag flags[] = {
    {"fix", NULL, "mend copied stamps, moved replacements and damaged ledgers", 0}, {0}};

static json_t *problems_json(struct arena *arena, const struct problems *problems)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (problem, problems)
        json_array_append_new(items,
                              json_pack("{sosIsssosb}", "path", json_text(problem->path), "line",
                                        (json_int_t)problem->line, "rule", problem->rule, "message",
                                        json_text(problem->message), "fixable", problem->fixable));
    return items;
}

static struct error *run(struct call *call)
{
    struct receipt receipt = {0};
    struct problems problems;
    struct error *err;

    if ((call_has(call, "fix") &&
         (err = change_fix(&receipt, call->arena, call->vault, call->dry_run))) ||
        (err = index_fresh(call->vault)) || (err = lint_vault(&problems, call->arena, call->vault)))
        return err;

    struct passed_paths passed = vault_passed_over(call->arena, call->vault);

    call->found_problems = problems.count > 0;
    if (call->json) {
        json_t *json = receipt_json(call, &receipt, NULL);

        json_object_set(json, "items", problems_json(call->arena, &problems));
        json_object_set(json, "skipped", passed_paths_json(call->arena, &passed));
        print_json(call->arena, json);
        return NULL;
    }
    ARRAY_EACH (problem, &problems)
        say("%s:%zu: %s%s\n", text_printable(call->arena, problem->path, false), problem->line,
            text_printable(call->arena, problem->message, false),
            problem->fixable ? "; 'doxa lint --fix' mends it" : "");
    print_passed_over(call->arena, &passed);
    print_receipt(call, &receipt);
    return NULL;
}

const struct command command_lint = {
    .name = "lint",
    .summary = "find bad stamps, broken indexes and tombstones, and damaged ledgers",
    .group = GROUP_UPKEEP,
    .needs = NEEDS_VAULT,
    .writes = true,
    .flags = {flags},
    .run = run,
};
