#include "index/index.h"
#include "cli/output.h"
#include "history/ages.h"
#include "query/status.h"

static const struct flag flags[] = {
    {"keyword", NULL, "build the keyword index only", 0},
    {"rebuild", NULL, "throw the index away first", 0},
    {0},
};

static struct error *run(struct call *call)
{
    struct status status;
    struct error *err;

    if ((err = call_has(call, "rebuild") ? index_rebuild(call->vault) : index_fresh(call->vault)) ||
        (err = history_date_claims(call->vault)) ||
        (err = query_status(&status, call->arena, call->vault, &(struct roots){0})))
        return err;
    if (call->json)
        print_json(call->arena,
                   json_own(call->arena, json_pack("{sIsI}", "notes", (json_int_t)status.notes,
                                                   "claims", (json_int_t)status.claims)));
    else
        say("Indexed %s in %s.\n", text_count(call->arena, status.claims, "claim"),
            text_count(call->arena, status.notes, "note"));
    return NULL;
}

const struct command command_index = {
    .name = "index",
    .summary = "bring the index up to date, and date claims from git",
    .group = GROUP_UPKEEP,
    .needs = NEEDS_VAULT,
    .flags = {flags},
    .run = run,
};
