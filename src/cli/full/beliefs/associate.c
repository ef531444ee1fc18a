#include "change/admit.h"
#include "cli/writing.h"

static const struct flag flags[] = {
    {"admit", NULL, "add the proposals named, or all, as hypotheses with their alternatives", 0},
    {"min", "DAYS", "on how many days two things must have met; 3 by default", 0},
    {0},
};

static json_t *proposals_json(struct arena *arena, const struct proposals *proposals)
{
    json_t *items = json_new_array(arena);

    ARRAY_EACH (proposal, proposals)
        json_array_append(items, proposal_json(arena, proposal));
    return items;
}

static struct error *admit(const struct call *call, size_t least_days)
{
    struct admit_request request = {.ids = call->arguments, .least_days = least_days};
    struct receipt receipt;
    struct error *err = change_admit(&receipt, call->arena, call->vault, &request, call->dry_run);

    if (err)
        return err;
    if (call->json) {
        json_t *json = receipt_json(call, &receipt, NULL);

        json_object_set(json, "items", memories_json(call->arena, &receipt.memories));
        json_object_set(json, "admitted", proposals_json(call->arena, &request.admitted));
        print_json(call->arena, json);
        return NULL;
    }
    ARRAY_EACH (memory, &receipt.memories)
        print_memory(call, *memory);
    if (!receipt.memories.count)
        say("There is nothing to admit.\n");
    print_receipt(call, &receipt);
    return NULL;
}

static struct error *run(struct call *call)
{
    struct note_cache note_cache = {.arena = call->arena, .vault = call->vault};
    size_t least_days = ASSOCIATION_LEAST_DAYS;
    struct proposals proposals;
    struct error *err = call_count(&least_days, call, "min");

    if (err || call_has(call, "admit"))
        return err ? err : admit(call, least_days);
    if (call->arguments.count)
        return error_new(ERROR_INPUT, "proposals are named only with --admit");
    if ((err = query_associate(&proposals, &note_cache, least_days)))
        return err;
    if (call->json) {
        print_items(call->arena, proposals_json(call->arena, &proposals));
        return NULL;
    }
    ARRAY_EACH (proposal, &proposals) {
        say("%s\n", proposal->explanations[EXPLANATION_CAUSE]);
        say_in(STYLE_DIM, "    together on %zu of %s · doxa associate --admit %s\n",
               proposal->association.together,
               text_count(call->arena, proposal->association.cause_days, "day"), proposal->id);
    }
    if (!proposals.count)
        say("No events or observations keep occurring together.\n");
    return NULL;
}

const struct command command_associate = {
    .name = "associate",
    .usage = "\n--admit [ID...]",
    .summary = "propose causes for events that keep occurring together",
    .group = GROUP_BELIEFS,
    .most = MANY,
    .writes = true,
    .flags = {flags},
    .run = run,
};
