#include "base/clock.h"
#include "cli/output.h"
#include "history/past.h"
#include "query/story.h"

enum { SUMMARY_LENGTH = 110, TIMELINE_LENGTH = 40 };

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

static json_t *commits_json(struct arena *arena, const struct logged_commits *commits)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (commit, commits)
        json_array_append(items, commit_json(arena, commit));
    return items;
}

static void print_commits(struct arena *arena, const struct logged_commits *commits)
{
    ARRAY_EACH (commit, commits) {
        say_in(STYLE_DIM, "%.8s %s ", commit->id, clock_format_day(arena, clock_day(commit->at)));
        say("%s\n", commit->subject);
    }
}

static const char *bar_for(double confidence)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t last = COUNT_OF(bars) - 1;

    return confidence < 0 ? " "
                          : bars[confidence < 1 ? (size_t)(confidence * (double)(last + 1)) : last];
}

static void print_event(struct arena *arena, const struct event *event)
{
    say_in(STYLE_DIM, "  %s %.8s ", clock_format_day(arena, clock_day(event->entry->at)),
           event->entry->id);
    say(event->before < 0 ? "        " : "%.3f → ", event->before);
    say(event->after < 0 ? "     " : "%.3f", event->after);
    say(" %-12s %s", text_or(event->transition, ""),
        text_shorten(arena, event->summary, SUMMARY_LENGTH));
    say_in(STYLE_DIM, "%s", event->entry->withdrawn ? " (withdrawn)" : "");
    say("\n");
}

static void print_version(const struct call *call, const struct story *story,
                          const struct memory *version)
{
    struct strings bars = {0};

    print_memory(call, version);
    ARRAY_EACH (event, &story->events) {
        if (event->memory != version && event->memory != version->stamped_by)
            continue;
        print_event(call->arena, event);
        ARRAY_PUSH(call->arena, &bars, bar_for(event->after));
    }
    if (bars.count > TIMELINE_LENGTH)
        bars = (struct strings){bars.items + bars.count - TIMELINE_LENGTH, TIMELINE_LENGTH, 0};
    if (bars.count && !version->dead)
        say("  confidence %s%s %.3f today\n", strings_join(call->arena, &bars, ""),
            bar_for(version->projection.confidence), version->projection.confidence);
    say("\n");
}

static struct error *tell_story(const struct call *call, size_t limit)
{
    struct arena *arena = call->arena;
    struct note_cache note_cache = {.arena = arena, .vault = call->vault};
    struct logged_commits commits = {0};
    struct memory *memory;
    struct story story;
    struct error *err;

    if ((err = find_ref(&memory, &note_cache, call_argument(call, 0))) ||
        (err = query_story(&story, &note_cache, memory)))
        return err;

    struct strings paths = story_paths(arena, &story);
    json_t *events = json_new_array(arena);

    if (call->vault->git_folder && (err = past_log(&commits, arena, call->vault, &paths, limit)))
        return err;
    if (!call->json) {
        ARRAY_EACH (version, &story.lineage)
            print_version(call, &story, *version);
        print_commits(arena, &commits);
        return NULL;
    }
    ARRAY_EACH (event, &story.events)
        json_array_append(events, event_json(arena, event));
    print_json(arena,
               json_own(arena, json_pack("{sOsOsOsO}", "memory", memory_json(arena, memory),
                                         "lineage", memories_json(arena, &story.lineage), "items",
                                         events, "commits", commits_json(arena, &commits))));
    return NULL;
}

static struct error *run(struct call *call)
{
    struct logged_commits commits;
    size_t limit = 20;
    struct error *err = call_count(&limit, call, "limit");

    if (err || call->arguments.count)
        return err ? err : tell_story(call, limit);
    if ((err = past_log(&commits, call->arena, call->vault, NULL, limit)))
        return err;
    if (call->json)
        print_items(call->arena, commits_json(call->arena, &commits));
    else
        print_commits(call->arena, &commits);
    return NULL;
}

const struct command command_log = {
    .name = "log",
    .usage = "[REF]",
    .summary = "tell the story of the vault, or of one memory",
    .most = 1,
    .group = GROUP_UPKEEP,
    .flags = {flags},
    .run = run,
};
