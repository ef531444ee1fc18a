#include "change/evidence.h"
#include "cli/recorded.h"

static const struct flag flags[] = {
    {"for", NULL, "it supports the claim", 0},
    {"against", NULL, "it speaks against the claim", 0},
    {"from", "REF", "a premise; all that are given are needed together", 0},
    {"source", "NAME", "who says so; else $DOXA_SOURCE", 0},
    {"evidence", "POINTER", "what was looked at, such as config/api.yaml:12", 0},
    {"excerpt", "TEXT", "a few words from it, since pointers rot", 0},
    {"reason", "TEXT", "why it counts, or why it is withdrawn", 0},
    {"verified-date", "DATE", "when it was seen, if not today", 0},
    {"weight", "W", "up to 1, instead of 0.9 measured, 0.45 claimed or 0.3 inferred", 0},
    {"credibility", "C", "up to 1, which is the default", 0},
    {"withdraw", "ENTRY", "take back an entry or a link, by the id that 'doxa why' shows", 0},
    {0},
};

static struct error *read_request(struct evidence_request *out, const struct call *call)
{
    json_t *fields;
    struct error *err;

    *out = (struct evidence_request){.ref = call_argument(call, 0),
                                     .against = call_has(call, "against")};
    if (out->against && call_has(call, "from"))
        return error_new(
            ERROR_INPUT,
            "--from goes with --for; to set one claim against another, use 'doxa link A contradicts B'");
    if ((err = call_share(&out->weight, call, "weight", 0.001)) ||
        (err = call_share(&out->credibility, call, "credibility", 0.001)) ||
        (err = call_keys(&fields, call)))
        return err;
    json_object_set(fields, "from", strings_json(call->arena, call_values(call, "from")));
    err = new_claim_read(&out->new_claim, call->arena, call->vault, fields, false);
    out->new_claim.new_evidence.excerpt = call_value(call, "excerpt");
    out->new_claim.new_evidence.reason = call_value(call, "reason");
    return err;
}

static struct error *run(struct call *call)
{
    struct withdrawal_request withdrawal = {call_argument(call, 0), call_value(call, "withdraw"),
                                            call_value(call, "reason")};
    struct evidence_request request;
    struct receipt receipt;
    struct error *err;

    if (call_has(call, "for") + call_has(call, "against") + call_has(call, "withdraw") != 1)
        return error_new(ERROR_INPUT, "give one of --for, --against and --withdraw ENTRY");
    if (withdrawal.entry)
        err = change_withdraw(&receipt, call->arena, call->vault, &withdrawal, call->dry_run);
    else if (!(err = read_request(&request, call)))
        err = change_evidence(&receipt, call->arena, call->vault, &request, call->dry_run);
    if (err)
        return err;
    print_recorded(call, &receipt, withdrawal.entry ? "Withdrew" : "Recorded",
                   withdrawal.entry ? withdrawal.entry : request.entry);
    return NULL;
}

const struct command command_evidence = {
    .name = "evidence",
    .usage = "REF --for|--against\nREF --for --from REF...\nREF --withdraw ENTRY",
    .summary = "record evidence for or against a claim",
    .group = GROUP_BELIEFS,
    .needs = NEEDS_VAULT,
    .least = 1,
    .most = 1,
    .writes = true,
    .flags = {flags, verified_flags},
    .run = run,
};
