#include "cli/writing.h"
#include "upkeep/hand_edits.h"

static const struct flag flags[] = {
    {"message", "TEXT", "the commit's subject", 'm'},
    {"allow-secrets", NULL, "commit even what looks like a credential", 0},
    {"allow-deletions", NULL, "record that many notes are gone", 0},
    {0},
};

static struct error *run(struct call *call)
{
    struct commit_request request = {.message = call_value(call, "message"),
                                     .allows_secrets = call_has(call, "allow-secrets"),
                                     .allows_deletions = call_has(call, "allow-deletions")};
    struct receipt receipt;
    struct error *err = change_commit(&receipt, call->arena, call->vault, &request, call->dry_run);

    if (err)
        return err;
    call->found_problems = request.held_back.count > 0;
    if (call->json) {
        json_t *json = receipt_json(call, &receipt, NULL);

        json_object_set(json, "edited", strings_json(call->arena, &request.edited));
        json_object_set(json, "held_back", strings_json(call->arena, &request.held_back));
        json_object_set(json, "items", memories_json(call->arena, &receipt.memories));
        print_json(call->arena, json);
        return NULL;
    }
    ARRAY_EACH (path, &request.edited)
        if (receipt.commit || (call->dry_run && call->vault->settings.commits))
            say("edited: %s\n", text_printable(call->arena, *path, false));
    ARRAY_EACH (memory, &receipt.memories)
        print_memory(call, *memory);
    if (!receipt.changed && !request.held_back.count)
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
