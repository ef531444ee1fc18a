#include "change/restamp.h"
#include "cli/writing.h"

static struct error *run(struct call *call)
{
    const char *level = call_argument(call, 1);
    struct stamp_request request = {.ref = call_argument(call, 0),
                                    .not_a_claim = text_equal_nocase(level, "not-a-claim")};
    enum verified verified;
    struct receipt receipt;
    json_t *fields;
    struct error *err;

    if (!request.not_a_claim && !verified_parse(&verified, level))
        return error_new(ERROR_INPUT,
                         "'%s' is not a stamp; use measured, claimed, inferred or not-a-claim",
                         level);
    if ((err = call_keys(&fields, call)))
        return err;
    json_set_present(fields, "verified", request.not_a_claim ? NULL : level);
    if ((err = new_claim_read(&request.new_claim, call->arena, call->vault, fields,
                              call_has(call, "force"))) ||
        (err = change_stamp(&receipt, call->arena, call->vault, &request, call->dry_run)))
        return err;
    if (call->json) {
        print_json(call->arena, receipt_json(call, &receipt, receipt.memory));
        return NULL;
    }
    print_memory(call, receipt.memory);
    print_receipt(call, &receipt);
    return NULL;
}

const struct command command_stamp = {
    .name = "stamp",
    .usage = "REF measured|claimed|inferred|not-a-claim",
    .summary = "say how you know a claim",
    .group = GROUP_CHECKING,
    .needs = NEEDS_VAULT,
    .least = 2,
    .most = 2,
    .writes = true,
    .flags = {key_flags},
    .run = run,
};
