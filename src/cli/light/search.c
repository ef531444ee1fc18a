#include "query/search.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "query/recall.h"

static const struct flag flags[] = {
    {"limit", "N", "at most this many hits; 10 by default", 'n'},
    {"keyword", NULL, "match words only", 0},
    {"notes", NULL, "one hit for each note", 0},
    {0},
};

static struct error *run(struct call *call)
{
    struct search_request request = {strings_join(call->arena, &call->arguments, " "), 10,
                                     call_has(call, "notes"), call_filter(call)};
    json_t *items = json_new_array(call->arena);
    struct memories recalled = {0};
    struct hits hits;
    struct error *err;

    if ((err = call_count(&request.limit, call, "limit")) ||
        (err = query_search(&hits, call->arena, call->vault, &request)))
        return err;
    ARRAY_EACH (hit, &hits) {
        ARRAY_PUSH(call->arena, &recalled, hit->memory);
        if (call->json)
            json_array_append(items, hit_json(call->arena, hit));
        else
            print_excerpt(call, hit->memory, hit->text, hit->line);
    }
    if (call->json)
        print_items(call->arena, items);
    recall_note(call->arena, call->vault, &recalled);
    return NULL;
}

const struct command command_search = {
    .name = "search",
    .usage = "QUERY",
    .summary = "find claims, each with its stamp and age",
    .least = 1,
    .most = MANY,
    .flags = {flags, filter_flags, as_of_flags},
    .run = run,
};
