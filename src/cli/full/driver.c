#include "sync/driver.h"
#include "cli/output.h"

static const struct flag flags[] = {
    {"path", "PATH", "the file's own name, which says how to merge it; the default is OURS", 0},
    {0}};

static struct error *set_up_driver(struct call *call, bool install)
{
    struct driver_setup setup;
    struct error *err;

    if ((err = vault_open(&call->vault, call->arena, call->folder)) ||
        (err = driver_set_up(&setup, call->arena, call->vault, install, call->dry_run)))
        return err;
    if (call->json)
        print_json(call->arena,
                   json_own(call->arena, json_pack("{sbsoso}", "installed", install, "path",
                                                   json_text(setup.path), "attributes",
                                                   json_text(setup.attributes))));
    else if (call->dry_run)
        say("Would %s these lines %s %s:\n%s", install ? "put" : "take", install ? "in" : "out of",
            text_printable(call->arena, setup.path, false),
            text_printable(call->arena, setup.attributes, true));
    else
        say(install ? "In this clone, git now merges the vault's files as 'doxa sync' does.\n"
                    : "Git now merges the vault's files by itself.\n");
    return NULL;
}

static void report(const struct call *call, const struct merge *merge, const char *diff)
{
    struct arena *arena = call->arena;
    json_t *json = json_new_object(arena);

    json_set_text(json, "path", merge->path);
    json_set_text(json, "clash", merge->clash);
    json_object_set(json, "remarks", strings_json(arena, &merge->remarks));
    json_set_present(json, "diff", diff);
    if (call->json) {
        print_json(arena, json);
        return;
    }
    say("%s", text_printable(arena, text_or(diff, ""), true));
    ARRAY_EACH (remark, &merge->remarks)
        complain("%s: %s", merge->path, *remark);
    if (merge->clash)
        complain("%s: %s", merge->path, merge->clash);
}

static struct error *merge_files(struct call *call)
{
    struct driver_files files = {.folder = call->folder};
    struct merge merge;
    const char *diff;

    for (size_t version = BASE; version < VERSIONS; version++)
        files.versions[version] = call_argument(call, 1 + version);
    files.path = text_or(call_value(call, "path"), files.versions[OURS]);

    struct error *err = driver_merge(&merge, &diff, call->arena, &files, call->dry_run);

    if (err)
        return err;
    call->found_problems = merge.clash != NULL;
    report(call, &merge, diff);
    return NULL;
}

static struct error *run(struct call *call)
{
    const char *verb = call_argument(call, 0);

    if (text_equal(verb, "merge") && call->arguments.count == 1 + VERSIONS)
        return merge_files(call);
    if (call->arguments.count == 1 && (text_equal(verb, "install") || text_equal(verb, "remove")))
        return set_up_driver(call, text_equal(verb, "install"));
    return error_new(ERROR_INPUT, "usage: doxa driver install | remove | merge BASE OURS THEIRS");
}

const struct command command_driver = {
    .name = "driver",
    .usage = "install|remove\nmerge BASE OURS THEIRS",
    .summary = "have 'git pull' merge notes as sync does",
    .group = GROUP_CONNECTING,
    .needs = NEEDS_NOTHING,
    .least = 1,
    .most = 1 + VERSIONS,
    .writes = true,
    .flags = {flags},
    .run = run,
};
