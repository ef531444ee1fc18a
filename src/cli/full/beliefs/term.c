#include "change/declare.h"
#include "cli/recorded.h"

static const struct flag flags[] = {
    {"predicate", NULL, "it is a predicate, not an entity", 0},
    {"alias", "NAME", "another name for it; may be repeated", 0},
    {"definition", "TEXT", "what it means", 0},
    {"single-valued", NULL, "a predicate with one object at a time, so that another conflicts", 0},
    {"multi-valued", NULL, "a predicate with any number of objects", 0},
    {"excludes", "TERM", "it and TERM cannot both hold; may be repeated", 0},
    {"drop", "NAME", "remove an alias or an exclusion; may be repeated", 0},
    {0},
};

static void print_list(struct arena *arena, const char *label, const json_t *list)
{
    struct strings names = json_strings(arena, list);

    if (names.count)
        say_in(STYLE_DIM, " · %s %s", label, strings_join(arena, &names, ", "));
}

static void print_term(struct arena *arena, const json_t *term)
{
    say("%s", json_get_text(term, "name"));
    say_in(STYLE_DIM, " · %s · version %.0f",
           !json_get_flag(term, "predicate", false)      ? "entity"
           : json_get_flag(term, "single_valued", false) ? "single-valued predicate"
                                                         : "predicate",
           json_get_number(term, "version", 1));
    print_list(arena, "also", json_object_get(term, "aliases"));
    print_list(arena, "excludes", json_object_get(term, "excludes"));
    if (json_get_text(term, "merged_into"))
        say_in(STYLE_DIM, " · merged into %s", json_get_text(term, "merged_into"));
    say("\n");
    if (json_get_text(term, "definition"))
        say("    %s\n", json_get_text(term, "definition"));
}

/* The newest version of each term; or, given a name, every version of that one. */
static struct error *list(const struct call *call, const char *name)
{
    struct error *err = index_fresh(call->vault);

    if (err)
        return err;

    const struct vocabulary *vocabulary = &graph_declarations(call->vault)->vocabulary;
    const struct concept *wanted = vocabulary_find(call->arena, vocabulary, name);
    json_t *items = json_new_array(call->arena);

    if (name && !wanted)
        return error_new(ERROR_MISSING, "there is no term '%s'; see 'doxa term list'", name);
    ARRAY_EACH (concept, vocabulary)
        if (wanted ? text_equal(concept->key, wanted->key)
                   : map_get(&vocabulary->latest, concept->key) == concept)
            json_array_append(items, concept_json(call->arena, vocabulary, concept));
    if (call->json)
        print_items(call->arena, items);
    for (size_t i = 0; !call->json && i < json_array_size(items); i++)
        print_term(call->arena, json_array_get(items, i));
    return NULL;
}

static struct error *read_request(struct term_request *out, const struct call *call)
{
    const char *action = call_argument(call, 0);

    *out = (struct term_request){.name = call_argument(call, 1),
                                 .definition = call_value(call, "definition"),
                                 .is_predicate = call_has(call, "predicate"),
                                 .aliases = *call_values(call, "alias"),
                                 .excludes = *call_values(call, "excludes"),
                                 .dropped = *call_values(call, "drop")};
    if (call_has(call, "single-valued") && call_has(call, "multi-valued"))
        return error_new(ERROR_INPUT, "give --single-valued or --multi-valued, not both");
    out->valence = call_has(call, "single-valued")  ? VALENCE_SINGLE
                   : call_has(call, "multi-valued") ? VALENCE_MULTIPLE
                                                    : VALENCE_UNCHANGED;
    if (text_equal(action, "add"))
        return call_expect(call, 2, "add NAME");
    if (text_equal(action, "rename")) {
        out->new_name = call_argument(call, 2);
        return call_expect(call, 3, "rename OLD NEW");
    }
    if (!text_equal(action, "merge"))
        return error_new(ERROR_INPUT, "'%s' is not an action; use add, rename, merge, show or list",
                         action);
    out->merge_into = call_argument(call, 2);
    return call_expect(call, 3, "merge NAME INTO");
}

static struct error *run(struct call *call)
{
    struct term_request request;
    struct receipt receipt;
    struct error *err;

    if (text_equal(call_argument(call, 0), "list"))
        return (err = call_expect(call, 1, "list")) ? err : list(call, NULL);
    if (text_equal(call_argument(call, 0), "show"))
        return (err = call_expect(call, 2, "show NAME")) ? err : list(call, call_argument(call, 1));
    if ((err = read_request(&request, call)) ||
        (err = change_term(&receipt, call->arena, call->vault, &request, call->dry_run)))
        return err;
    if (call->json) {
        json_t *json = receipt_json(call, &receipt, NULL);

        json_object_set(json, "term", request.term);
        print_json(call->arena, json);
        return NULL;
    }
    print_term(call->arena, request.term);
    print_receipt(call, &receipt);
    return NULL;
}

const struct command command_term = {
    .name = "term",
    .usage = "add NAME\nrename OLD NEW\nmerge NAME INTO\nshow NAME\nlist",
    .summary = "keep the vocabulary of entities and predicates",
    .group = GROUP_BELIEFS,
    .needs = NEEDS_VAULT,
    .least = 1,
    .most = 3,
    .writes = true,
    .flags = {flags},
    .run = run,
};
