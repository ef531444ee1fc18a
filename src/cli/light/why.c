#include "query/why.h"
#include "cli/anchors.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "memory/anchoring.h"

#include <string.h>

enum { QUOTED_LENGTH = 100, DEEPEST_INDENT = 24 };

static double number(const json_t *object, const char *key)
{
    return json_get_number(object, key, 0);
}

static const char *quote(struct arena *arena, const char *text)
{
    return text_excerpt(arena, text, QUOTED_LENGTH);
}

static void print_other(struct arena *arena, const json_t *memory)
{
    say("%s", quote(arena, json_get_text(memory, "text")));
    if (json_get_text(memory, "id"))
        say_in(STYLE_DIM, " · %s", json_get_text(memory, "id"));
    else
        say_in(STYLE_DIM, " · %s:%.0f", json_get_text(memory, "path"), number(memory, "line"));
    say_in(STYLE_DIM, " · %s %.2f", json_get_text(memory, "status"), number(memory, "confidence"));
    say("\n");
}

static void print_premises(struct arena *arena, const json_t *premises, int indent)
{
    const json_t *premise, *derivation;
    size_t i, k;

    json_array_foreach (premises, i, premise) {
        const json_t *memory = json_object_get(premise, "memory");

        say_in(number(premise, "support") > 0 ? STYLE_DIM : STYLE_BAD, "%*sneeds %.3f  ", indent,
               "", number(premise, "support"));
        if (json_is_object(memory))
            print_other(arena, memory);
        else
            say("%s, which is gone or reworded\n",
                text_or(json_get_text(premise, "id"), "a claim"));
        json_array_foreach (json_object_get(premise, "derivations"), k, derivation)
            print_premises(arena, derivation, indent < DEEPEST_INDENT ? indent + 2 : indent);
    }
}

static void print_factors(const json_t *entry)
{
    static const char *const factors[] = {"credibility", "reliability", "freshness"};

    say_in(STYLE_DIM, "         %g", number(entry, "weight"));
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        if (number(entry, factors[i]) < 1)
            say_in(STYLE_DIM, " × %s %.3f", factors[i], number(entry, factors[i]));
    say_in(STYLE_DIM, " · group %s", json_get_text(entry, "group"));
    if (json_get_text(entry, "id"))
        say_in(STYLE_DIM, " · entry %.8s", json_get_text(entry, "id"));
    say("\n");
}

static void print_entry(struct arena *arena, const json_t *entry)
{
    const char *source =
        json_get_flag(entry, "witnessed", false) ? "doxa" : json_get_text(entry, "source");
    const char *evidence = json_get_text(entry, "evidence");
    const char *words = text_or(json_get_text(entry, "excerpt"), json_get_text(entry, "reason"));
    bool self_reported = text_equal(json_get_text(entry, "verified"), "measured") &&
                         !json_get_flag(entry, "witnessed", false);

    say("  %.3f  %s %s%s%s%s%s%s\n", number(entry, "strength"),
        json_object_get(entry, "premises") ? "derived" : json_get_text(entry, "verified"),
        json_get_text(entry, "date"), source ? " by " : "", text_or(source, ""),
        self_reported ? ", self-reported" : "", evidence ? ": " : "",
        evidence ? quote(arena, evidence) : "");
    if (words)
        say("         “%s”\n", quote(arena, words));
    print_factors(entry);
    print_premises(arena, json_object_get(entry, "premises"), 9);
}

/* What adds nothing is counted, not shown, unless it failed or there is little of it. */
static void print_side(struct arena *arena, const json_t *entries, const char *side,
                       const char *title)
{
    enum { MOST_IDLE_SHOWN = 3 };
    size_t shown = 0, idle = 0;

    for (int counts = 1; counts >= 0; counts--) {
        for (size_t i = json_array_size(entries); i--;) {
            const json_t *entry = json_array_get(entries, i);

            if (!text_equal(json_get_text(entry, "side"), side) ||
                json_get_flag(entry, "counts", false) != counts)
                continue;
            if (!shown++)
                say_in(STYLE_BOLD, "\n%s\n", title);
            if (!counts && !idle++ && number(entry, "strength") > 0)
                say_in(STYLE_DIM, "  Adding nothing, since a group counts once:\n");
            if (idle <= MOST_IDLE_SHOWN)
                print_entry(arena, entry);
        }
    }
    if (idle > MOST_IDLE_SHOWN)
        say_in(STYLE_DIM, "  and %zu more; see 'doxa log'\n", idle - MOST_IDLE_SHOWN);
}

static const char *label_of(struct arena *arena, const json_t *item)
{
    if (json_get_text(item, "state"))
        return json_get_text(item, "state");
    if (json_get_text(item, "level"))
        return arena_printf(arena, "%s (%s)", json_get_text(item, "level"),
                            json_get_text(item, "rule"));
    if (json_get_text(item, "standing"))
        return arena_printf(arena, "%.3f  %s%s", number(item, "support"),
                            json_get_text(item, "standing"),
                            json_get_flag(item, "counts", false) ? "" : ", too low to count");
    return arena_printf(arena, json_get_flag(item, "incoming", false) ? "this %s it" : "%s",
                        text_or(json_get_text(item, "relation"), "linked"));
}

static void print_related(struct arena *arena, const json_t *items, const char *key,
                          const char *title)
{
    const json_t *item;
    size_t i;

    json_array_foreach (items, i, item) {
        if (!i)
            say_in(STYLE_BOLD, "\n%s\n", title);
        say("  %s: ", label_of(arena, item));
        print_other(arena, json_object_get(item, key));
    }
}

static void print_verification(struct arena *arena, json_t *verification, bool passed)
{
    struct strings names = {0};
    const char *key;
    json_t *value;

    json_object_foreach (verification, key, value) {
        char *name = arena_strdup(arena, key), *bar = strchr(name, '_');

        if (bar)
            *bar = ' ';
        if (json_is_true(value) == passed)
            ARRAY_PUSH(arena, &names, name);
    }
    if (names.count)
        say_in(passed ? STYLE_GOOD : STYLE_DIM, "%s %s\n",
               passed ? "Passed:" : "Not passed:", strings_join(arena, &names, ", "));
}

static void print_formula(const struct memory *memory, const json_t *formula)
{
    say("\n%s", memory->projection.status);
    if (!text_equal(memory->projection.status, memory->projection.grade))
        say(", %s", memory->projection.grade);
    say_in(STYLE_BOLD, ": %.3f", memory->projection.confidence);
    say(" = sigmoid(logit(prior %g) + 3 × (support %.3f × diversity %g − opposition %.3f))\n",
        number(formula, "prior"), number(formula, "support"), number(formula, "diversity"),
        number(formula, "opposition"));
    if (!memory->applies)
        say_in(STYLE_DOUBT, "It does not apply now: it is valid from %s until %s.\n",
               text_or(json_get_text(memory->stamp, STAMP_VALID_FROM), "an unknown date"),
               text_or(json_get_text(memory->stamp, STAMP_VALID_UNTIL), "an unknown date"));
}

static struct error *run(struct call *call)
{
    struct arena *arena = call->arena;
    struct note_cache note_cache = {.arena = arena, .vault = call->vault};
    struct memory *memory;
    json_t *why;
    struct error *err;

    if ((err = find_ref(&memory, &note_cache, call_argument(call, 0))))
        return err;
    anchoring_refresh_one(call->arena, call->vault, memory);
    if ((err = query_why(&why, &note_cache, memory)))
        return err;
    if (call->json) {
        print_json(arena, why);
        return NULL;
    }
    print_memory(call, memory);
    print_formula(memory, json_object_get(why, "formula"));
    if (memory->anchored)
        say_in(STYLE_BOLD, "\nAnchors\n");
    print_anchors(arena, memory, "  ");
    print_side(arena, json_object_get(why, "entries"), "for", "For");
    print_side(arena, json_object_get(why, "entries"), "against", "Against");
    print_related(arena, json_object_get(why, "rivals"), "memory", "Rivals");
    print_related(arena, json_object_get(why, "conflicts"), "b", "Conflicts that are not recorded");
    print_related(arena, json_object_get(why, "alternatives"), "memory", "Alternatives");
    print_related(arena, json_object_get(why, "links"), "memory", "Links");
    say("\n");
    print_verification(arena, json_object_get(why, "verification"), true);
    print_verification(arena, json_object_get(why, "verification"), false);
    if (json_is_object(json_object_get(why, "live"))) {
        say_in(STYLE_BOLD, "\nIt now reads: ");
        print_other(arena, json_object_get(why, "live"));
    }
    return NULL;
}

const struct command command_why = {
    .name = "why",
    .usage = "REF",
    .summary = "say why a claim is held as it is",
    .group = GROUP_BELIEFS,
    .least = 1,
    .most = 1,
    .flags = {as_of_flags},
    .run = run,
};
