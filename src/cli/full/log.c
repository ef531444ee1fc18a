#include "base/clock.h"
#include "cli/output.h"
#include "history/past.h"

static const struct flag flags[] = {{"limit", "N", "at most this many commits; 20 by default", 'n'},
                                    {0}};

static json_t *commit_json(struct arena *arena, const struct logged_commit *commit)
{
    json_t *json = json_new_object(arena);

    json_set_text(json, "commit", commit->id);
    json_set_text(json, "at", clock_format(arena, commit->at));
    json_set_text(json, "author", commit->author);
    json_set_text(json, "change", commit->change);
    json_set_text(json, "subject", commit->subject);
    json_object_set(json, "paths", strings_json(arena, &commit->paths));
    return json;
}

static struct error *run(struct call *call)
{
    json_t *items = json_new_array(call->arena);
    struct logged_commits commits;
    size_t limit = 20;
    struct error *err;

    if ((err = call_count(&limit, call, "limit")) ||
        (err = past_log(&commits, call->arena, call->vault, NULL, limit)))
        return err;
    ARRAY_EACH (commit, &commits) {
        json_array_append(items, commit_json(call->arena, commit));
        if (call->json)
            continue;
        say_in(STYLE_DIM, "%.8s %s ", commit->id,
               clock_format_day(call->arena, clock_day(commit->at)));
        say("%s\n", commit->subject);
    }
    if (call->json)
        print_items(call->arena, items);
    return NULL;
}

const struct command command_log = {
    .name = "log",
    .summary = "tell the story of the vault",
    .group = GROUP_UPKEEP,
    .flags = {flags},
    .run = run,
};
