#include "mcp/conflicts.h"

#include "falsify/judge.h"
#include "query/conflict_page.h"
#include "query/conflicts_across.h"

#include <stdlib.h>

enum { MOST_TOLD = 10 };

/* "3 7 the ports differ", with any punctuation around the numbers. A missing number reads as 0. */
static json_t *parse_pair(struct arena *arena, const char *text)
{
    json_t *pair = json_new_object(arena);
    char *rest;

    json_set_count(pair, "a", strtoul(text + strcspn(text, "0123456789"), &rest, 10));
    json_set_count(pair, "b", strtoul(rest + strspn(rest, " ,;&-[]()"), &rest, 10));
    json_set_text(pair, "reason", rest + strspn(rest, " ,;:-])"));
    return pair;
}

static struct error *take_answer(struct tool_call *call, const struct conflict_groups *waiting,
                                 const char *id)
{
    struct strings typed = json_strings(call->arena, json_object_get(call->arguments, "pairs"));
    json_t *pairs = json_new_array(call->arena);

    if (!json_object_get(call->arguments, "pairs"))
        return error_new(ERROR_INPUT, "give `pairs` too; it is [] if no two claims conflict");
    if (call->dry_run)
        return error_new(ERROR_INPUT, "this server is a dry run, and keeps no answer");
    ARRAY_EACH (text, &typed)
        json_array_append(pairs, parse_pair(call->arena, *text));
    ARRAY_EACH (group, waiting)
        if (text_equal(group->id, id))
            return judge_keep_answer(call->arena, call->vault, group, pairs,
                                     text_or(call->vault->source, "an agent"));
    return error_new(ERROR_INPUT,
                     "no group '%s' is waiting: it is judged, or its claims have changed; call "
                     "again without arguments",
                     id);
}

static void tell_group(struct tool_call *call, const struct conflict_groups *waiting)
{
    const struct conflict_group *group = waiting->items;

    buffer_printf(&call->text, "%s\nGroup %s, the first of %zu that wait.\n%s",
                  judge_instructions(), group->id, waiting->count,
                  judge_question(call->arena, group));
    json_set_text(call->json, "group", group->id);
    json_object_set(call->json, "claims", memories_json(call->arena, &group->members));
}

static struct error *tell_report(struct tool_call *call)
{
    struct conflict_report report;
    struct error *err = query_conflicts(&report, &call->note_cache);

    if (err || (err = conflicts_add_private(&report, &call->note_cache)))
        return err;
    buffer_printf(&call->text, "Every group is judged: %s.\n",
                  conflict_report_summary(call->arena, &report));
    for (size_t i = 0; i < report.items.count && i < MOST_TOLD; i++) {
        tell_memory(call, "", report.items.items[i].a);
        tell_memory(call, "Against: ", report.items.items[i].b);
        tell_field(call, "why", report.items.items[i].judgement.reason);
    }
    json_object_set(call->json, "items", conflicts_json(call->arena, &report.items));
    return NULL;
}

struct error *tool_conflicts(struct tool_call *call)
{
    const char *id = json_get_text(call->arguments, "group");
    struct conflict_groups waiting;
    struct error *err;

    if (!id && json_object_get(call->arguments, "pairs"))
        return error_new(ERROR_INPUT, "give the `group` that these pairs are from");
    if ((err = judge_waiting_groups(&waiting, call->arena, call->vault)))
        return err;
    if (id && ((err = take_answer(call, &waiting, id)) ||
               (err = judge_waiting_groups(&waiting, call->arena, call->vault))))
        return err;
    call->json = json_new_object(call->arena);
    json_set_count(call->json, "waiting", waiting.count);
    if (!waiting.count)
        return tell_report(call);
    tell_group(call, &waiting);
    return NULL;
}
