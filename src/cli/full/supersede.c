#include "change/bury.h"
#include "cli/writing.h"

static const struct flag flags[] = {
    {"by", "REF", "a memory that exists already replaces it", 0},
    {"reason", "TEXT", "why it was wrong", 0},
    {"refine", NULL, "the new wording is sharper, and the old one was not wrong", 0},
    {0},
};

static struct error *run(struct call *call)
{
    struct bury_request request = {call_argument(call, 0), call_value(call, "by"), NULL,
                                   call_value(call, "reason"), call_has(call, "refine")};
    struct new_claim new_claim;
    struct receipt receipt;
    json_t *fields;
    struct error *err;

    if (!request.by == !call_argument(call, 1))
        return error_new(ERROR_INPUT, "give either the new TEXT or --by REF");
    if ((err = call_keys(&fields, call)))
        return err;
    if (request.by && json_object_size(fields))
        return error_new(
            ERROR_INPUT,
            "--by leaves the replacement as it is; change its stamp with 'doxa stamp'");
    if (!request.by) {
        request.new_claim = &new_claim;
        if ((err = new_claim_read(&new_claim, call->arena, call->vault, fields,
                                  call_has(call, "force"))) ||
            (err = call_text(&new_claim.text, call, call_argument(call, 1))))
            return err;
    }
    if (!(err = change_bury(&receipt, call->arena, call->vault, &request, call->dry_run)))
        print_burial(call, &receipt);
    return err;
}

const struct command command_supersede = {
    .name = "supersede",
    .usage = "REF TEXT\nREF --by REF",
    .summary = "correct a claim, and leave a tombstone",
    .needs = NEEDS_VAULT,
    .least = 1,
    .most = 2,
    .writes = true,
    .flags = {flags, verified_flags, key_flags},
    .run = run,
};
