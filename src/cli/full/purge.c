#include "purge/purge.h"
#include "cli/writing.h"

enum { MOST_SHOWN = 20 };

static const struct flag flags[] = {
    {"text", "TEXT", "erase this wherever it stands; - reads standard input", 0},
    {"force", NULL, "even if the words stand in more than 20 other notes", 0},
    {0},
};

static void print_as_json(const struct call *call, const struct purge_result *result)
{
    json_t *json = receipt_json(call, &result->receipt, NULL), *left = json_array();

    ARRAY_EACH (place, &result->left)
        json_array_append_new(left, json_pack("{sosI}", "path", json_text(place->path), "line",
                                              (json_int_t)place->line));
    json_object_set(json, "purged", strings_json(call->arena, &result->ids));
    json_object_set(json, "files", strings_json(call->arena, &result->files));
    json_object_set_new(json, "left", left);
    json_set_text(json, "first_commit", result->first_commit);
    json_object_set(json, "commands", strings_json(call->arena, &result->commands));
    print_json(call->arena, json);
}

static void print_rest(size_t count)
{
    if (count > MOST_SHOWN)
        say("  and %zu more; --json lists them all\n", count - MOST_SHOWN);
}

static void print_files(const struct call *call, const struct purge_result *result)
{
    if (!result->files.count)
        say("No note or ledger holds the words.\n");
    else if (!call->dry_run)
        say("Erased the words, and changed %s:\n",
            text_count(call->arena, result->files.count, "file"));
    for (size_t i = 0; !call->dry_run && i < result->files.count && i < MOST_SHOWN; i++)
        say("  %s\n", result->files.items[i]);
    print_rest(call->dry_run ? 0 : result->files.count);
    print_receipt(call, &result->receipt);
}

static void print_left(const struct call *call, const struct purge_result *result)
{
    if (!result->left.count)
        return;
    say_in(STYLE_DOUBT, "\nThey, an odd word of theirs, or links to their note %s here:\n",
           call->dry_run ? "would still stand" : "still stand");
    for (size_t i = 0; i < result->left.count && i < MOST_SHOWN; i++) {
        const struct purge_place *place = &result->left.items[i];

        say("  %s%s\n", place->path,
            place->line ? arena_printf(call->arena, ":%zu", place->line) : " (its name)");
    }
    print_rest(result->left.count);
    say("'doxa purge --text -' erases a word from every note. Other files are yours to edit.\n");
}

static void print_history(const struct call *call, const struct purge_result *result)
{
    if (!result->first_commit) {
        say("\nNo commit of this branch holds the words.\n");
        return;
    }
    say_in(
        STYLE_DOUBT,
        "\nGit's history still holds them, from %.12s on. If they are a credential, revoke it.\n",
        result->first_commit);
    say("To take them out, %s, then squash the commits since:\n\n",
        call->vault->settings.commits ? "sync every clone"
                                      : "commit this purge and merge everyone's work");
    ARRAY_EACH (command, &result->commands)
        say("  %s\n", *command);
    say("\nOther branches, stashes, clones and the remote's own store need cleaning too: see doxa-purge(1).\n");
}

static struct error *run(struct call *call)
{
    struct purge_request request = {call->arguments, .force = call_has(call, "force")};
    struct purge_result result;
    const char *text;
    struct error *err;

    ARRAY_EACH (value, call_values(call, "text")) {
        if ((err = call_text(&text, call, *value)))
            return err;
        ARRAY_PUSH(call->arena, &request.texts, text);
    }
    if (!request.refs.count && !request.texts.count)
        return error_new(ERROR_INPUT, "name a REF, or give --text");
    if ((err = change_purge(&result, call->arena, call->vault, &request, call->dry_run)))
        return err;
    if (call->json) {
        print_as_json(call, &result);
        return NULL;
    }
    print_files(call, &result);
    print_left(call, &result);
    /* A tombstone that is purged again has no words to look for. */
    if (!call->dry_run && (result.files.count || request.texts.count))
        print_history(call, &result);
    return NULL;
}

const struct command command_purge = {
    .name = "purge",
    .usage = "REF...\n--text TEXT",
    .summary = "erase a secret or personal data, with every trace of it",
    .group = GROUP_UPKEEP,
    .needs = NEEDS_VAULT,
    .most = MANY,
    .writes = true,
    .flags = {flags},
    .run = run,
};
