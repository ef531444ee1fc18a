#include "sync/sync.h"
#include "cli/writing.h"

#include <unistd.h>

enum { MOST_LISTED = 20, LONGEST_TIMEOUT = 7 * 24 * 60 * 60 };

static const struct flag flags[] = {
    {"keep", "ours|theirs|both", "whose words stand where both sides changed the same ones", 0},
    {"join", NULL, "merge even if the histories are unrelated, or one was rewritten", 0},
    {"allow-secrets", NULL, "commit and push even what looks like a credential", 0},
    {"timeout", "SECONDS", "the most that one fetch or push may take; the default is 120", 0},
    {0},
};

static struct error *read_request(struct sync_request *out, const struct call *call)
{
    static const char *const choices[] = {
        [KEEP_OURS] = "ours", [KEEP_THEIRS] = "theirs", [KEEP_BOTH] = "both"};
    const char *keep = call_value(call, "keep");
    size_t seconds = SYNC_TIMEOUT_SECONDS;
    struct error *err = call_count(&seconds, call, "timeout");

    *out = (struct sync_request){
        .remote = call_argument(call, 0),
        .join = call_has(call, "join"),
        .allows_secrets = call_has(call, "allow-secrets"),
        .timeout_ms = 1000 * (int64_t)(seconds < LONGEST_TIMEOUT ? seconds : LONGEST_TIMEOUT),
        .may_ask = isatty(STDIN_FILENO) && isatty(STDERR_FILENO)};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (text_equal(keep, choices[i]))
            out->keep = (enum merge_keep)i;
    if (!err && keep && out->keep == KEEP_MARKED)
        return error_new(ERROR_INPUT, "--keep takes ours, theirs or both");
    return err;
}

static json_t *sync_json(const struct call *call, const struct receipt *receipt,
                         const struct sync_result *result)
{
    json_t *json = receipt_json(call, receipt, NULL), *rivals = json_new_array(call->arena);

    ARRAY_EACH (rivalry, &result->rivalries)
        json_array_append_new(rivals, json_pack("{ssssss}", "a", rivalry->a, "b", rivalry->b,
                                                "replaced", rivalry->dead));
    json_set_text(json, "remote", result->remote);
    json_set_text(json, "branch", result->branch);
    json_set_count(json, "pulled", result->pulled);
    json_set_count(json, "pushed", result->pushed);
    json_set_flag(json, "merged", result->merged);
    json_object_set(json, "changed", strings_json(call->arena, &result->changed));
    json_object_set(json, "rivals", rivals);
    json_object_set(json, "remarks", strings_json(call->arena, &result->remarks));
    json_object_set(json, "held_back", strings_json(call->arena, &result->held_back));
    return json;
}

static void print_sync(const struct call *call, const struct receipt *receipt,
                       const struct sync_result *result)
{
    struct arena *arena = call->arena;
    const char *place =
        text_printable(arena, arena_printf(arena, "%s/%s", result->remote, result->branch), false);

    if (receipt->diff)
        say("%s", text_printable(arena, receipt->diff, true));
    for (size_t i = 0; !call->dry_run && i < result->changed.count && i < MOST_LISTED; i++)
        say("updated: %s\n", text_printable(arena, result->changed.items[i], false));
    if (!call->dry_run && result->changed.count > MOST_LISTED)
        say("and %s\n", text_count(arena, result->changed.count - MOST_LISTED, "more note"));
    ARRAY_EACH (remark, &result->remarks)
        say_in(STYLE_DOUBT, "%s\n", text_printable(arena, *remark, false));
    ARRAY_EACH (rivalry, &result->rivalries)
        say_in(STYLE_DOUBT,
               "%s and %s both replaced %s, and are now rivals; see 'doxa conflicts'.\n",
               rivalry->a, rivalry->b, rivalry->dead);
    if (!result->pulled && !result->pushed)
        say("Already in step with %s.\n", place);
    else
        say(call->dry_run ? "Would sync with %s: %s in, %zu out.\n"
                          : "In step with %s: %s in, %zu out.\n",
            place, text_count(arena, result->pulled, "commit"), result->pushed);
    if (result->held_back.count)
        say_in(STYLE_DOUBT, "Edits to %s stay on this machine.\n",
               text_count(arena, result->held_back.count, "file"));
}

static struct error *run(struct call *call)
{
    struct sync_request request;
    struct sync_result result;
    struct receipt receipt;
    struct error *err;

    if ((err = read_request(&request, call)) ||
        (err = change_sync(&receipt, &result, call->arena, call->vault, &request, call->dry_run)))
        return err;
    call->found_problems = result.held_back.count > 0;
    if (call->json)
        print_json(call->arena, sync_json(call, &receipt, &result));
    else
        print_sync(call, &receipt, &result);
    return NULL;
}

const struct command command_sync = {
    .name = "sync",
    .usage = "[REMOTE]",
    .summary = "fetch, merge and push, so that several machines share one vault",
    .group = GROUP_CONNECTING,
    .needs = NEEDS_VAULT,
    .most = 1,
    .writes = true,
    .flags = {flags},
    .run = run,
};
