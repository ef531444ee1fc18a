#include "ingest/export.h"
#include "cli/filters.h"
#include "cli/output.h"

static void print_line(void *context, struct arena *arena, json_t *line)
{
    (void)context;
    print_json(arena, line);
}

static void keep_line(void *items, struct arena *arena, json_t *line)
{
    (void)arena;
    json_array_append(items, line);
}

static struct error *run(struct call *call)
{
    struct filter filter = call_filter(call);
    json_t *items = json_new_array(call->arena);

    filter.path = text_or(call_argument(call, 0), filter.path);

    struct error *err =
        export_claims(call->vault, &filter, call->json ? keep_line : print_line, items);

    if (!err && call->json)
        print_items(call->arena, items);
    return err;
}

const struct command command_export = {
    .name = "export",
    .usage = "[PATH]",
    .summary = "print claims as JSON Lines that add --batch reads back",
    .group = GROUP_CONNECTING,
    .most = 1,
    .flags = {LIVE_FILTER_FLAGS, as_of_flags},
    .run = run,
};
