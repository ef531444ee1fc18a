#include "query/due.h"
#include "base/clock.h"
#include "cli/output.h"
#include "history/ages.h"

static const struct flag flags[] = {
    {"limit", "N", "only the first N", 'n'},
    ROOT_FLAG,
    {0},
};

static struct error *run(struct call *call)
{
    json_t *items = json_new_array(call->arena);
    size_t limit = SIZE_MAX;
    struct due_queue queue;
    struct roots roots;
    struct error *err;

    if ((err = call_count(&limit, call, "limit")) || (err = call_roots(&roots, call)) ||
        (err = history_date_claims(call->vault)) ||
        (err = query_due(&queue, call->arena, call->vault, &roots, false)))
        return err;
    for (size_t i = 0; i < queue.count && i < limit; i++) {
        if (call->json) {
            json_array_append(items, due_item_json(call->arena, &queue.items[i]));
            continue;
        }
        print_memory(call, queue.items[i].memory);
        say("    due: %s\n", due_explanation(queue.items[i].why));
        if (queue.items[i].rests_until != NO_DAY)
            say_in(STYLE_DIM, "    its last trial settled nothing, so it rests until %s\n",
                   clock_format_day(call->arena, queue.items[i].rests_until));
    }
    if (call->json)
        print_items(call->arena, items);
    else if (!queue.count)
        say("Nothing is due.\n");
    return NULL;
}

const struct command command_due = {
    .name = "due",
    .summary = "list the claims that need another look",
    .group = GROUP_CHECKING,
    .flags = {flags},
    .run = run,
};
