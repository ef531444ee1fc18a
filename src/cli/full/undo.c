#include "upkeep/undo.h"
#include "cli/writing.h"

static struct error *run(struct call *call)
{
    struct undo_request request = {.commit = call_argument(call, 0)};
    struct receipt receipt;
    struct error *err = change_undo(&receipt, call->arena, call->vault, &request, call->dry_run);

    if (err)
        return err;
    if (call->json) {
        json_t *json = receipt_json(call, &receipt, NULL);

        json_set_text(json, "undone", request.undone);
        json_object_set(json, "items", memories_json(call->arena, &receipt.memories));
        print_json(call->arena, json);
        return NULL;
    }
    say("Undid %.8s: %s\n", request.undone, request.subject);
    ARRAY_EACH (memory, &receipt.memories)
        print_memory(call, *memory);
    print_receipt(call, &receipt);
    return NULL;
}

const struct command command_undo = {
    .name = "undo",
    .usage = "[COMMIT]",
    .summary = "take back doxa's last change, or the one named",
    .group = GROUP_UPKEEP,
    .needs = NEEDS_VAULT,
    .most = 1,
    .writes = true,
    .run = run,
};
