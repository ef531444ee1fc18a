#include "cli/filters.h"
#include "cli/output.h"

static struct error *run(struct call *call)
{
    struct filter filter = call_filter(call);
    struct memories memories;

    filter.path = text_or(call_argument(call, 0), filter.path);

    struct error *err = query_list(&memories, call->arena, call->vault, &filter);

    if (!err && call->json)
        print_items(call->arena, memories_json(call->arena, &memories));
    for (size_t i = 0; !err && !call->json && i < memories.count; i++)
        print_memory(call, memories.items[i]);
    return err;
}

const struct command command_list = {
    .name = "list",
    .usage = "[PATH]",
    .summary = "list claims, each with its stamp and age",
    .most = 1,
    .flags = {filter_flags, as_of_flags},
    .run = run,
};
