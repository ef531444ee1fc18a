/* The tools that add, bury and check. */
#include "change/bury.h"
#include "change/check.h"
#include "change/receipt.h"
#include "falsify/offered_check.h"
#include "mcp/tool.h"
#include "upkeep/missing.h"

/* A check is taken out of the keys: one that reached a stamp untested would measure the claim at
 * the next daily job. */
static json_t *take_check(struct tool_call *call)
{
    json_t *check = json_own(call->arena, json_incref(json_object_get(call->arguments, "check")));

    json_object_del(call->arguments, "check");
    return check;
}

static void tell_clashes(struct tool_call *call, const struct conflicts *clashes)
{
    ARRAY_EACH (clash, clashes)
        tell_memory(call,
                    clash->finding.level == CONFLICT_CERTAIN ? "It contradicts: "
                                                             : "It may contradict: ",
                    clash->b);
    if (clashes->count)
        buffer_add_text(&call->text, "If one of them is wrong, supersede it by the other.\n");
}

struct error *tool_add(struct tool_call *call)
{
    json_t *check = take_check(call);
    struct addition addition;
    struct receipt receipt;
    struct error *err = addition_read(&addition, call->arena, call->vault, call->arguments, false);

    if (err ||
        (check && (err = measure_by_offered_check(&addition.new_claim, call->arena, call->vault,
                                                  check, addition.new_claim.keys))))
        return err;
    addition.to = tool_ref(call, addition.to);
    addition.only_confirms = true;
    ARRAY_EACH (premise, &addition.new_claim.premises)
        *premise = tool_ref(call, *premise);
    if ((err = change_add(&receipt, call->arena, call->vault, &(struct additions){&addition, 1, 1},
                          call->dry_run)))
        return err;
    receipt_bind_anchors(call->arena, call->vault, &receipt);
    tell_memory(call,
                addition.confirmed ? "Known already, and confirmed: " : "Added: ", receipt.memory);
    tell_clashes(call, &addition.clashes);
    tell_diff(call, receipt.diff);
    call->json = addition_json(call->arena, &receipt, &addition);
    return NULL;
}

static struct error *bury_named(struct tool_call *call, struct new_claim *new_claim)
{
    const json_t *arguments = call->arguments;
    struct bury_request request = {tool_ref(call, json_get_text(arguments, "ref")),
                                   tool_ref(call, json_get_text(arguments, "by")), new_claim,
                                   .reason = json_get_text(arguments, "reason")};
    struct receipt receipt;
    struct error *err = change_bury(&receipt, call->arena, call->vault, &request, call->dry_run);

    if (err)
        return err;

    struct passages repeats = burial_repeats(call->arena, call->vault, &receipt);

    receipt_bind_anchors(call->arena, call->vault, &receipt);
    ARRAY_EACH (memory, &receipt.memories)
        tell_memory(call, (*memory)->dead ? "Buried: " : "It now reads: ", *memory);
    if (repeats.count)
        buffer_add_text(&call->text, "These still repeat the buried words:\n");
    ARRAY_EACH (repeat, &repeats)
        tell_field(call,
                   arena_printf(call->arena, "%s:%zu",
                                text_printable(call->arena, repeat->path, false), repeat->line),
                   repeat->text);
    tell_diff(call, receipt.diff);
    call->json = burial_json(call->arena, &receipt, &repeats);
    return NULL;
}

/* The replacement takes over the scope and the holder, which decide whether it can be measured. */
static struct error *measure_replacement(struct tool_call *call, struct new_claim *new_claim,
                                         json_t *check)
{
    struct memory *dead;
    struct error *err =
        find_ref(&dead, &call->note_cache, tool_ref(call, json_get_text(call->arguments, "ref")));

    return err ? err
               : measure_by_offered_check(new_claim, call->arena, call->vault, check,
                                          memory_json(call->arena, dead));
}

struct error *tool_supersede(struct tool_call *call)
{
    json_t *check = take_check(call), *fields = json_new_object(call->arena);
    const char *text = json_get_text(call->arguments, "text");
    struct new_claim new_claim;
    struct error *err;

    json_set_present(fields, "text", text);
    json_set_present(fields, "evidence", json_get_text(call->arguments, "evidence"));
    if (!text == !json_get_text(call->arguments, "by"))
        return error_new(ERROR_INPUT, "give either the new text, or by");
    if (!text && (check || json_object_size(fields)))
        return error_new(ERROR_INPUT,
                         "by leaves the replacement as it is, so it takes no check or evidence");
    if (!text)
        return bury_named(call, NULL);
    if ((err = new_claim_read(&new_claim, call->arena, call->vault, fields, false)) ||
        (err = new_claim_check_text(&new_claim, call->arena)) ||
        (check && (err = measure_replacement(call, &new_claim, check))))
        return err;
    return bury_named(call, &new_claim);
}

struct error *tool_retract(struct tool_call *call)
{
    return bury_named(call, NULL);
}

struct error *tool_check(struct tool_call *call)
{
    const char *ref = tool_ref(call, json_get_text(call->arguments, "ref"));
    json_t *items = json_new_array(call->arena);
    struct roots roots;
    struct check_request request = {.refs = {&ref, 1, 1}, .roots = &roots};
    struct receipt receipt;
    struct error *err;

    if ((err = roots_load(&roots, call->arena, call->vault, NULL)) ||
        (err = change_follow_rewordings(call->arena, call->vault, call->dry_run)) ||
        (err = change_check(&receipt, call->arena, call->vault, &request, call->dry_run)))
        return err;
    receipt_bind_anchors(call->arena, call->vault, &receipt);
    ARRAY_EACH (item, &request.done) {
        json_array_append(items, measurement_json(call->arena, item));
        tell_memory(call, "", item->memory);
        tell_field(call, check_outcome_name(item->result.outcome), item->result.observed);
        tell_field(call, "not measured by doxa", measurement_gap(call->arena, item));
    }
    tell_diff(call, receipt.diff);
    call->json = change_json(call->arena, &receipt, NULL);
    json_object_set(call->json, "items", items);
    return NULL;
}
