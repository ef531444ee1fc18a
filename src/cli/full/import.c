#include "ingest/import.h"
#include "base/file.h"
#include "cli/pairs.h"
#include "cli/writing.h"

#include <sys/stat.h>

enum { LISTING_LIMIT = 256 * MIB, MOST_SHOWN = 20 };

static const struct flag flags[] = {
    {"class", "CLASS", "how fast the claims age; the default is project", 0},
    {"force", NULL, "accept text that looks like a credential", 0},
    {0},
};

static struct error *take_file(struct import *import, const struct call *call, const char *name,
                               const json_t *keys)
{
    struct import_options options = {keys, call->vault->now, call_has(call, "force")};
    struct listing listing;
    struct stat status;
    struct span bytes;
    struct error *err;

    if ((err = call_read(&bytes, call, name, LISTING_LIMIT)) ||
        (err = listing_read(&listing, call->arena, name, bytes)))
        return err;
    if (!text_equal(name, "-") && stat(name, &status) == 0 && status.st_mtime < options.saved)
        options.saved = status.st_mtime;
    if (!listing.count)
        vault_warn(call->vault, "%s holds no memories", name);
    if (listing.is_partial && call->arguments.count == 1)
        vault_warn(call->vault, "%s is one page of a longer listing; import the others too", name);
    return import_take(import, call->arena, call->vault, &listing, options);
}

static json_t *import_json(const struct call *call, const struct import *import,
                           const struct receipt *receipt)
{
    json_t *json = receipt_json(call, receipt, NULL), *refused = json_new_array(call->arena);
    struct conflicts clashes = additions_clashes(call->arena, &import->added);

    ARRAY_EACH (item, &import->refused)
        json_array_append_new(refused, json_pack("{soso}", "where", json_text(item->where),
                                                 "reason", json_text(item->reason)));
    json_set_count(json, "added", import->added.count);
    json_set_count(json, "replaced", import->replaced);
    json_set_count(json, "known", import->known);
    json_set_count(json, "buried", import->buried);
    json_object_set(json, "refused", refused);
    json_object_set(json, "items", memories_json(call->arena, &receipt->memories));
    json_object_set(json, "conflicts", conflicts_json(call->arena, &clashes));
    return json;
}

static void print_import(const struct call *call, const struct import *import,
                         const struct receipt *receipt)
{
    size_t clashes = additions_clashes(call->arena, &import->added).count;

    say("Added %s, and replaced %zu. Left out %zu known, %zu buried and %zu refused.\n",
        text_count(call->arena, import->added.count, "claim"), import->replaced, import->known,
        import->buried, import->refused.count);
    for (size_t i = 0; i < import->refused.count && i < MOST_SHOWN; i++)
        say_in(STYLE_DOUBT, "%s: %s\n", import->refused.items[i].where,
               import->refused.items[i].reason);
    if (import->refused.count > MOST_SHOWN)
        say("And %zu more; --json lists them all.\n", import->refused.count - MOST_SHOWN);
    if (clashes)
        say_in(STYLE_DOUBT, "%s may clash; see 'doxa conflicts'.\n",
               text_count(call->arena, clashes, "pair"));
    print_receipt(call, receipt);
}

static struct error *run(struct call *call)
{
    json_t *keys = json_new_object(call->arena);
    struct import import = {.lists_memories = call->json};
    struct receipt receipt;

    json_set_present(keys, STAMP_CLASS, call_value(call, "class"));

    struct error *err =
        new_claim_read(&(struct new_claim){0}, call->arena, call->vault, keys, false);

    for (size_t i = 0; !err && i < call->arguments.count; i++)
        err = take_file(&import, call, call->arguments.items[i], keys);
    if (err || (err = change_import(&receipt, call->arena, call->vault, &import, call->dry_run)))
        return err;
    if (call->json)
        print_json(call->arena, import_json(call, &import, &receipt));
    else
        print_import(call, &import, &receipt);
    return NULL;
}

const struct command command_import = {
    .name = "import",
    .usage = "FILE...",
    .summary = "bring in the memories of mem0 or the MCP memory server",
    .group = GROUP_CONNECTING,
    .needs = NEEDS_VAULT,
    .least = 1,
    .most = MANY,
    .writes = true,
    .flags = {flags},
    .run = run,
};
