#include "cli/pairs.h"

static const char *heading_of(const struct conflict *conflict)
{
    if (text_equal(conflict->finding.rule, RULE_ECHO))
        return "repeats a buried claim";
    return conflict->finding.level == CONFLICT_DUPLICATE  ? "duplicate"
           : conflict->finding.level == CONFLICT_POSSIBLE ? "possible conflict"
                                                          : "certain conflict";
}

void print_conflict(const struct call *call, const struct conflict *conflict)
{
    say_in(conflict->finding.level == CONFLICT_CERTAIN ? STYLE_BAD : STYLE_DOUBT, "%s",
           heading_of(conflict));
    say_in(STYLE_DIM, " (%s%s)", conflict_reason(call->arena, conflict),
           conflict_is_recorded(conflict) ? "; rivals" : "");
    say("\n  ");
    print_memory(call, conflict->a);
    say("  ");
    print_memory(call, conflict->b);
    if (conflict->judgement.model)
        say("  Judged by %s: %s\n", conflict->judgement.model, conflict->judgement.reason);
    say_in(STYLE_DIM, "  %s\n", conflict_next_step(call->arena, conflict));
}

void print_clashes(const struct call *call, const struct conflicts *clashes)
{
    ARRAY_EACH (conflict, clashes) {
        bool certain = conflict->finding.level == CONFLICT_CERTAIN;

        if (certain && keys_mind(call->arena, conflict->a->stamp)) {
            say("%s: %s\n",
                conflict->b->attribution.expressed > conflict->a->attribution.expressed
                    ? "Since replaced by"
                    : "It replaces",
                conflict->b->text);
            continue;
        }
        say_in(certain ? STYLE_BAD : STYLE_DOUBT,
               "%s (%s): ", certain ? "It contradicts" : "It may contradict",
               conflict_reason(call->arena, conflict));
        print_memory(call, conflict->b);
        say_in(STYLE_DIM, "    %s\n", conflict_next_step(call->arena, conflict));
    }
}

void print_new_conflicts(const struct call *call, const struct conflicts *conflicts)
{
    enum { MOST_MAILED = 10 };

    for (size_t i = 0; i < conflicts->count && i < MOST_MAILED; i++)
        print_conflict(call, &conflicts->items[i]);
    if (conflicts->count > MOST_MAILED)
        say("And %s; `doxa conflicts --all` shows them.\n",
            text_count(call->arena, conflicts->count - MOST_MAILED, "more new conflict"));
}

struct conflicts additions_clashes(struct arena *arena, const struct additions *additions)
{
    struct conflicts all = {0};

    ARRAY_EACH (addition, additions)
        ARRAY_EACH (conflict, &addition->clashes)
            ARRAY_PUSH(arena, &all, *conflict);
    return all;
}
