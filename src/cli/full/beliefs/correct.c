#include "change/declare.h"
#include "cli/recorded.h"

static json_t *corrections_json(struct arena *arena, const struct declarations *declared)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (entry, &declared->ledger) {
        bool dismissal = text_equal(entry->type, ENTRY_DISMISSAL);

        if (entry->withdrawn || !(dismissal || text_equal(entry->type, ENTRY_CORRECTION)))
            continue;

        json_t *item = json_new_object(arena);

        json_set_text(item, "entry", entry->id);
        json_set_text(item, "action",
                      dismissal ? "dismiss" : text_or(json_get_text(entry->json, "action"), ""));
        json_set_text(item, "a", json_get_text(entry->json, "a"));
        json_set_text(item, "b", json_get_text(entry->json, "b"));
        json_set_text(item, "text", json_get_text(entry->json, "text"));
        json_set_text(item, "at", json_get_text(entry->json, "at"));
        json_array_append(items, item);
    }
    return items;
}

static struct error *list(const struct call *call)
{
    struct error *err = index_fresh(call->vault);
    json_t *items = err ? NULL : corrections_json(call->arena, graph_declarations(call->vault)),
           *item;
    size_t i;

    if (err || call->json) {
        if (!err)
            print_items(call->arena, items);
        return err;
    }
    json_array_foreach (items, i, item) {
        say_in(STYLE_DIM, "%.8s %.10s ", json_get_text(item, "entry"), json_get_text(item, "at"));
        say("%s %s", json_get_text(item, "action"), text_or(json_get_text(item, "text"), ""));
        if (json_get_text(item, "a") && json_get_text(item, "b"))
            say("%s, %s", json_get_text(item, "a"), json_get_text(item, "b"));
        say("\n");
    }
    return NULL;
}

static struct error *run(struct call *call)
{
    struct correction_request request = {call_argument(call, 0), call_argument(call, 1),
                                         call_argument(call, 2), NULL};
    const char *action = request.action;
    struct receipt receipt;
    struct error *err;

    if (text_equal(action, "list"))
        return (err = call_expect(call, 1, "list")) ? err : list(call);
    if (text_equal(action, CORRECTION_SAME) || text_equal(action, CORRECTION_DIFFERENT))
        err = call_expect(call, 3, arena_printf(call->arena, "%s A B", action));
    else if (text_equal(action, CORRECTION_FORBID) || text_equal(action, "lift"))
        err = call_expect(call, 2, text_equal(action, "lift") ? "lift ENTRY" : "forbid TEXT");
    else
        err = error_new(ERROR_INPUT,
                        "'%s' is not a correction; use same, different, forbid, lift or list",
                        action);
    if (err || (err = change_correct(&receipt, call->arena, call->vault, &request, call->dry_run)))
        return err;
    print_recorded(call, &receipt, "Recorded", request.entry);
    return NULL;
}

const struct command command_correct = {
    .name = "correct",
    .usage = "same NAME OTHER\ndifferent NAME OTHER\nforbid TEXT\nlift ENTRY\nlist",
    .summary = "say which names mean one thing, and what must not be inferred",
    .group = GROUP_BELIEFS,
    .needs = NEEDS_VAULT,
    .least = 1,
    .most = 3,
    .writes = true,
    .run = run,
};
