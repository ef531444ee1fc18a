#include "belief/scope.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "query/joint.h"

static const struct flag flags[] = {
    {"limit", "N", "at most this many hits; 10 by default", 'n'},
    {"keyword", NULL, "match words only", 0},
    {"notes", NULL, "one hit for each note", 0},
    {"rerank", NULL, "have a second model read the best hits beside the query", 0},
    {"scope", "SCOPE", "prefer claims that hold there, such as env=staging", 0},
    {"explain", NULL, "show what each score is made of", 0},
    {0},
};

static void print_hit(const struct call *call, const struct hit *hit)
{
    const char *name;
    json_t *part;

    print_excerpt(call, hit->memory, hit_in_context(call->arena, hit), hit->line);
    if (hit->seen_now)
        say_in(STYLE_BAD, "    but %s\n", hit->seen_now);
    if (hit->other_vault)
        say_in(STYLE_DIM, "    private, in %s\n", hit->other_vault->folder);
    if (hit->replaces)
        say_in(STYLE_DIM, "    replaces %s, which matched\n",
               memory_ref(call->arena, hit->replaces));
    if (!call_has(call, "explain"))
        return;

    json_t *parts = score_parts_json(call->arena, &hit->parts);

    say_in(STYLE_DIM, "    score %.3f", hit->score);
    json_object_foreach (parts, name, part)
        if (json_is_number(part))
            say_in(STYLE_DIM, ", %s %.3f", name, json_number_value(part));
    say("\n");
}

static struct error *run(struct call *call)
{
    struct search_request request = {
        .query = strings_join(call->arena, &call->arguments, " "),
        .limit = 10,
        .by_note = call_has(call, "notes"),
        .keyword_only = call_has(call, "keyword"),
        .rerank = call_has(call, "rerank"),
        .refreshes_index = true,
        .filter = call_filter(call),
    };
    json_t *scope = NULL;
    struct hits hits;
    struct error *err;

    if ((err = call_count(&request.limit, call, "limit")) ||
        (call_has(call, "scope") &&
         (err = scope_read(&scope, call->arena, call_value(call, "scope")))))
        return err;
    request.scope = scope;
    if ((err = query_joint_search(&hits, call->arena, call->vault, &request)))
        return err;
    if (call->json) {
        print_json(call->arena, hits_json(call->arena, &hits, call_has(call, "explain")));
        return NULL;
    }
    ARRAY_EACH (hit, &hits)
        print_hit(call, hit);
    return NULL;
}

const struct command command_search = {
    .name = "search",
    .usage = "QUERY",
    .summary = "find claims by words and meaning, each with its stamp and age",
    .needs = NEEDS_VAULT,
    .least = 1,
    .most = MANY,
    .flags = {flags, filter_flags, as_of_flags},
    .run = run,
};
