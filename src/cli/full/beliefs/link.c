#include "change/link.h"
#include "change/declare.h"
#include "cli/recorded.h"

static const struct flag flags[] = {
    {"confidence", "C", "how sure you are of the link, up to 1; 0.5 by default", 0},
    {"evidence", "POINTER", "what shows it", 0},
    {0},
};

static struct error *run(struct call *call)
{
    struct link_request request = {
        .from = call_argument(call, 0),
        .to = call_argument(call, 2),
        .link = {.relation = text_lower(call->arena, call_argument(call, 1)), .confidence = 0.5}};
    struct receipt receipt;
    struct error *err;

    if ((err = call_share(&request.link.confidence, call, "confidence", 0.001)) ||
        (err = error_context(
             declared_text(&request.link.evidence, call->arena, call_value(call, "evidence")),
             "--evidence")) ||
        (err = change_link(&receipt, call->arena, call->vault, &request, call->dry_run)))
        return err;
    print_recorded(call, &receipt, "Linked as", request.entry);
    return NULL;
}

const struct command command_link = {
    .name = "link",
    .usage = "A contradicts|supports|alternative-to|elaborates|causes B",
    .summary = "relate two claims; those that contradict become rivals",
    .group = GROUP_BELIEFS,
    .needs = NEEDS_VAULT,
    .least = 3,
    .most = 3,
    .writes = true,
    .flags = {flags},
    .run = run,
};
