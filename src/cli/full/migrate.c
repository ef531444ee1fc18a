#include "change/migrate.h"
#include "cli/writing.h"

static struct error *run(struct call *call)
{
    struct receipt receipt;
    bool was_current = call->vault->settings.format == VAULT_FORMAT;
    struct error *err = change_migrate(&receipt, call->arena, call->vault, call->dry_run);

    if (err)
        return err;
    if (call->json) {
        json_t *json = receipt_json(call, &receipt, NULL);

        json_set_count(json, "format", VAULT_FORMAT);
        print_json(call->arena, json);
        return NULL;
    }
    if (was_current)
        say("The vault has format %d already.\n", VAULT_FORMAT);
    print_receipt(call, &receipt);
    return NULL;
}

const struct command command_migrate = {
    .name = "migrate",
    .usage = "",
    .summary = "bring an older vault to the present format, in a commit of its own",
    .group = GROUP_UPKEEP,
    .needs = NEEDS_VAULT,
    .writes = true,
    .run = run,
};
