#include "change/declare.h"
#include "cli/recorded.h"

static const struct flag flags[] = {
    {"origin", "OTHER", "it only passes on what OTHER says, so the two are one group", 0},
    {"authority", "CATEGORY", "it speaks with authority on claims of this category", 0},
    {0},
};

static json_t *source_json(struct arena *arena, const struct sources *sources,
                           const struct source *source)
{
    struct track_record record = sources_record(sources, source->group);
    json_t *json = json_new_object(arena);

    json_set_text(json, "name", source->name);
    json_set_text(json, "origin", source->origin);
    json_set_text(json, "authority", source->authority);
    json_set_text(json, "group", source->group);
    json_set_text(json, "entry", source->entry);
    json_set_count(json, "won", record.won);
    json_set_count(json, "lost", record.lost);
    json_object_set_new(json, "reliability", json_rounded(record_reliability(record)));
    return json;
}

static void print_source(const struct sources *sources, const struct source *source)
{
    struct track_record record = sources_record(sources, source->group);

    say("%-20s reliability %.3f", source->name, record_reliability(record));
    say_in(STYLE_DIM, " · won %zu, lost %zu", record.won, record.lost);
    if (source->origin)
        say_in(STYLE_DIM, " · in the group of %s", source->group);
    if (source->authority)
        say_in(STYLE_DIM, " · an authority on %s", source->authority);
    say("\n");
}

static void list(const struct call *call)
{
    const struct sources *sources = &graph_declarations(call->vault)->sources;
    struct strings groups = sources_implicit_groups(call->arena, sources);
    json_t *declared = json_new_array(call->arena), *implicit = json_new_array(call->arena);

    for (size_t i = 0; i < sources->count + groups.count; i++) {
        const char *group = i < sources->count ? NULL : groups.items[i - sources->count];
        struct source source =
            group ? (struct source){.name = group, .group = group} : sources->items[i];

        if (call->json)
            json_array_append(group ? implicit : declared,
                              source_json(call->arena, sources, &source));
        else
            print_source(sources, &source);
    }
    if (call->json)
        print_json(call->arena, json_own(call->arena, json_pack("{sOsO}", "items", declared,
                                                                "implicit", implicit)));
}

static struct error *run(struct call *call)
{
    struct source_request request = {call_argument(call, 1), call_value(call, "origin"),
                                     call_value(call, "authority"), NULL};
    struct receipt receipt;
    struct error *err;

    if (text_equal(call_argument(call, 0), "list")) {
        if (!(err = call_expect(call, 1, "list")) && !(err = index_fresh(call->vault)))
            list(call);
        return err;
    }
    if (!text_equal(call_argument(call, 0), "add"))
        return error_new(ERROR_INPUT, "expected 'doxa source add NAME' or 'doxa source list'");
    if ((err = call_expect(call, 2, "add NAME")) ||
        (err = change_source(&receipt, call->arena, call->vault, &request, call->dry_run)))
        return err;
    print_recorded(call, &receipt, "Declared as", request.entry);
    return NULL;
}

const struct command command_source = {
    .name = "source",
    .usage = "add NAME\nlist",
    .summary = "declare independent sources, and see how reliable each has been",
    .group = GROUP_BELIEFS,
    .needs = NEEDS_VAULT,
    .least = 1,
    .most = 2,
    .writes = true,
    .flags = {flags},
    .run = run,
};
