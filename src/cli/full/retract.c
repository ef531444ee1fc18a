#include "change/bury.h"
#include "cli/writing.h"

static const struct flag flags[] = {{"reason", "TEXT", "why it was wrong", 0}, {0}};

static struct error *run(struct call *call)
{
    struct bury_request request = {.ref = call_argument(call, 0),
                                   .reason = call_value(call, "reason")};
    struct receipt receipt;
    struct error *err = change_bury(&receipt, call->arena, call->vault, &request, call->dry_run);

    if (!err)
        print_burial(call, &receipt);
    return err;
}

const struct command command_retract = {
    .name = "retract",
    .usage = "REF",
    .summary = "reject a claim that has no replacement",
    .group = GROUP_CHECKING,
    .needs = NEEDS_VAULT,
    .least = 1,
    .most = 1,
    .writes = true,
    .flags = {flags},
    .run = run,
};
