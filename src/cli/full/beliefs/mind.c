#include "change/minds.h"
#include "cli/pairs.h"
#include "cli/writing.h"
#include "query/mind_model.h"

static const struct flag flags[] = {
    {"alias", "NAME", "add: another name for it; may be repeated, as may the next three", 0},
    {"relationship", "TEXT", "add: how it stands to someone", 0},
    {"interest", "TOPIC", "add: what it cares about", 0},
    {"gap", "TOPIC", "add: what it is known not to know", 0},
    {"about", "OTHER", "show: only what it thinks of this mind", 0},
    {"topic", "TEXT", "show: only what bears on this", 0},
    {"min", "C", "project: the least confidence; 0.5 by default", 0},
    {0},
};

static void print_mind(const struct call *call, const struct mind *mind)
{
    const struct {
        const char *label;
        const struct strings *values;
    } lists[] = {{"also called", &mind->aliases},
                 {"relationships", &mind->relationships},
                 {"interests", &mind->interests},
                 {"does not know", &mind->gaps}};

    say_in(STYLE_BOLD, "%s\n", mind->title);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i].values->count)
            say("  %s: %s\n", lists[i].label, strings_join(call->arena, lists[i].values, ", "));
}

static struct error *add(struct call *call, const char *name)
{
    struct mind mind = {NULL,
                        name,
                        NULL,
                        *call_values(call, "alias"),
                        *call_values(call, "relationship"),
                        *call_values(call, "interest"),
                        *call_values(call, "gap")};
    struct receipt receipt;
    struct error *err = change_mind(&receipt, call->arena, call->vault, &mind, call->dry_run);

    if (err)
        return err;
    if (call->json) {
        json_t *json = receipt_json(call, &receipt, NULL);

        json_set_text(json, "name", mind.name);
        json_set_text(json, "path", mind.path);
        print_json(call->arena, json);
    } else {
        say("%s is known, in %s.\n", mind.name, mind.path);
        print_receipt(call, &receipt);
    }
    return NULL;
}

static struct error *list(struct call *call, const char *name)
{
    json_t *items = json_new_array(call->arena);
    struct minds minds;
    struct error *err = query_minds(&minds, call->arena, call->vault);

    (void)name;
    ARRAY_EACH (mind, &minds) {
        json_array_append(items, mind_json(call->arena, mind));
        if (!call->json)
            print_mind(call, mind);
    }
    if (!err && call->json)
        print_items(call->arena, items);
    return err;
}

static struct error *show(struct call *call, const char *name)
{
    struct mind_model model;
    struct error *err = query_mind(
        &model, call->arena, call->vault,
        &(struct mind_request){name, call_value(call, "about"), call_value(call, "topic")});

    if (err)
        return err;
    if (call->json) {
        print_json(call->arena,
                   json_own(call->arena,
                            json_pack("{sOsO}", "items", memories_json(call->arena, &model.states),
                                      "contradictions",
                                      conflicts_json(call->arena, &model.contradictions))));
        return NULL;
    }
    print_mind(call, model.known ? model.known : &(struct mind){.title = model.name});
    for (size_t i = 0; i < model.states.count; i++) {
        if (!i || model.states.items[i]->attribution.level !=
                      model.states.items[i - 1]->attribution.level)
            say_in(STYLE_BOLD, "\nLevel %zu\n", model.states.items[i]->attribution.level);
        print_memory(call, model.states.items[i]);
    }
    say("%s", !model.states.count ? "No live states.\n" : model.contradictions.count ? "\n" : "");
    ARRAY_EACH (conflict, &model.contradictions)
        print_conflict(call, conflict);
    return NULL;
}

static json_t *present_readings(const struct call *call, const struct conflicts *pairs,
                                const char *verdict)
{
    json_t *items = conflicts_json(call->arena, pairs);

    for (size_t i = 0; i < pairs->count; i++) {
        const struct conflict *pair = &pairs->items[i];
        struct strings chain = keys_chain(call->arena, pair->a->stamp);

        json_set_text(json_array_get(items, i), "reader", chain.items[0]);
        json_set_text(json_array_get(items, i), "about", chain.items[1]);
        if (call->json)
            continue;
        say_in(STYLE_BOLD, "%s %s %s\n", chain.items[0],
               pair->finding.level == CONFLICT_POSSIBLE ? "may be wrong about" : verdict,
               chain.items[1]);
        print_memory(call, pair->a);
        print_memory(call, pair->b);
    }
    return items;
}

static struct error *misreadings(struct call *call, const char *name)
{
    struct readings readings;
    struct error *err = query_misreadings(&readings, call->arena, call->vault, name);

    if (err)
        return err;

    json_t *mistaken = present_readings(call, &readings.mistaken, "is wrong about"),
           *accurate = present_readings(call, &readings.accurate, "is right about");

    if (call->json)
        print_json(call->arena, json_own(call->arena, json_pack("{sOsO}", "items", mistaken,
                                                                "accurate", accurate)));
    else if (!readings.mistaken.count)
        say("No misreadings.\n");
    return NULL;
}

static struct error *project(struct call *call, const char *name)
{
    json_t *items = json_new_array(call->arena);
    struct mind_model model;
    double least = 0.5;
    struct error *err;

    if ((err = call_share(&least, call, "min", 0)) ||
        (err = query_mind(&model, call->arena, call->vault, &(struct mind_request){.name = name})))
        return err;
    ARRAY_EACH (state, &model.states) {
        json_t *condition = state_condition(call->arena, *state);

        if (json_get_number(condition, "confidence", 0) < least)
            continue;
        json_array_append(items, condition);
        if (!call->json)
            say("%.2f  %s = %s\n", (*state)->attribution.confidence,
                json_get_text(condition, "key"),
                json_as_text(call->arena, json_object_get(condition, "value")));
    }
    if (call->json)
        print_items(call->arena, items);
    return NULL;
}

static struct error *patterns(struct call *call, const char *name)
{
    struct mind_patterns found;
    struct error *err = query_mind_patterns(&found, call->arena, call->vault, name);
    double volatility = found.beliefs ? (double)found.events / (double)found.beliefs : 0;

    if (!err && call->json)
        print_json(
            call->arena,
            json_own(call->arena, json_pack("{sIsIsIsIsIso}", "beliefs", (json_int_t)found.beliefs,
                                            "held", (json_int_t)found.held, "strengthened",
                                            (json_int_t)found.strengthened, "contradicted",
                                            (json_int_t)found.contradicted, "abandoned",
                                            (json_int_t)found.abandoned, "volatility",
                                            json_rounded(volatility))));
    else if (!err)
        say("%s: %zu held, %zu strengthened, %zu contradicted, %zu abandoned.\nVolatility %.2f (events for each belief).\n",
            text_count(call->arena, found.beliefs, "belief"), found.held, found.strengthened,
            found.contradicted, found.abandoned, volatility);
    return err;
}

static struct error *run(struct call *call)
{
    static const struct {
        const char *name;
        struct error *(*run)(struct call *call, const char *name);
        bool needs_name;
    } actions[] = {{"add", add, true},         {"list", list, false},
                   {"show", show, true},       {"misreadings", misreadings, false},
                   {"project", project, true}, {"patterns", patterns, true}};
    const char *name = call_argument(call, 1);

    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (text_equal(actions[i].name, call_argument(call, 0)))
            return name || !actions[i].needs_name
                       ? actions[i].run(call, name)
                       : error_new(ERROR_INPUT, "'doxa mind %s' needs a NAME", actions[i].name);
    return error_new(ERROR_INPUT, "'%s' is not add, list, show, misreadings, project or patterns",
                     call_argument(call, 0));
}

const struct command command_mind = {
    .name = "mind",
    .usage = "add NAME\nlist\nshow NAME\nmisreadings [NAME]\nproject NAME\npatterns NAME",
    .summary = "who believes, wants and intends what",
    .group = GROUP_BELIEFS,
    .least = 1,
    .most = 2,
    .writes = true,
    .flags = {flags},
    .run = run,
};
