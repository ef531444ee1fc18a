#include "cli/writing.h"
#include "upkeep/hand_edits.h"

static const struct flag flags[] = {{"message", "TEXT", "the commit's subject", 'm'}, {0}};

static struct error *run(struct call *call)
{
    struct commit_request request = {.message = call_value(call, "message")};
    struct receipt receipt;
    struct error *err = change_commit(&receipt, call->arena, call->vault, &request, call->dry_run);

    if (err)
        return err;
    if (call->json) {
        json_t *json = receipt_json(call, &receipt, NULL);

        json_object_set(json, "edited", strings_json(call->arena, &request.edited));
        json_object_set(json, "items", memories_json(call->arena, &receipt.memories));
        print_json(call->arena, json);
        return NULL;
    }
    ARRAY_EACH (path, &request.edited)
        if (call->vault->settings.commits)
            say("edited: %s\n", text_printable(call->arena, *path, false));
    ARRAY_EACH (memory, &receipt.memories)
        print_memory(call, *memory);
    if (!receipt.changed)
        say("Nothing to record.\n");
    print_receipt(call, &receipt);
    return NULL;
}

const struct command command_commit = {
    .name = "commit",
    .summary = "record what was edited by hand",
    .group = GROUP_UPKEEP,
    .needs = NEEDS_VAULT,
    .writes = true,
    .flags = {flags},
    .run = run,
};
