#include "cli/results.h"

#include "query/repeats.h"

enum { TEXT_LENGTH = 300 };

#define INDENT "            "

void print_field(const struct call *call, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    say_in(STYLE_DIM, INDENT "%s", label);
    say("%s\n", text_excerpt(call->arena, text, 2 * TEXT_LENGTH));
}

static void print_grounds(const struct call *call, const struct verdict *verdict)
{
    print_field(call, "why: ", verdict->reason);
    ARRAY_EACH (citation, &verdict->citations)
        print_field(call, "seen: ",
                    arena_printf(call->arena, "%s: %s", citation->pointer,
                                 citation->absence ? "nothing found" : citation->quote));
    print_field(call, "but: ", verdict->remark);
}

void print_verdict(const struct call *call, const struct verdict *verdict)
{
    print_grounds(call, verdict);
    print_field(call, "new words: ", verdict->replacement);
    print_field(call, "check: ", verdict->check ? json_format(call->arena, verdict->check) : NULL);
}

static void print_headline(const struct call *call, const struct result *result)
{
    static const struct {
        const char *word;
        enum style style;
    } headlines[] = {
        [EFFECT_NONE] = {"unsettled", STYLE_DIM},  [EFFECT_MEASURE] = {"survived", STYLE_GOOD},
        [EFFECT_BURY] = {"refuted", STYLE_BAD},    [EFFECT_DISPUTE] = {"disputed", STYLE_DOUBT},
        [EFFECT_REFINE] = {"refined", STYLE_GOOD}, [EFFECT_SET_ASIDE] = {"set aside", STYLE_DIM},
    };
    const char *word = headlines[result->effect].word;

    if (result->effect == EFFECT_NONE)
        word = !result->by                        ? "skipped"
               : result->waiting                  ? "for review"
               : text_equal(result->by, "review") ? "declined"
                                                  : word;
    say_in(headlines[result->effect].style, "%-12s", word);
    say("%s\n", text_excerpt(call->arena, result->memory->text, TEXT_LENGTH));
}

static void print_repeats(const struct call *call, const struct result *result)
{
    struct passages repeats = {0};

    error_free(query_repeats(&repeats, call->arena, call->vault, result->memory,
                             result->replacement ? result->replacement : result->memory));
    ARRAY_EACH (repeat, &repeats)
        print_field(
            call, "still said at ",
            arena_printf(call->arena, "%s:%zu: %s", repeat->path, repeat->line, repeat->text));
}

void print_result(const struct call *call, const struct result *result)
{
    const struct memory *place = result->replacement ? result->replacement : result->memory;

    print_headline(call, result);
    print_field(call, "now: ", result->replacement ? result->replacement->text : NULL);
    print_field(call, "verdict: ", result->waiting ? result_outcome(result) : NULL);
    print_grounds(call, &result->verdict);
    if (result->effect == EFFECT_BURY && !call->dry_run)
        print_repeats(call, result);
    say_in(STYLE_DIM, INDENT "%s:%zu", text_printable(call->arena, place->path, false),
           place->line);
    if (result->by)
        say_in(STYLE_DIM, " · %s%s%s", result->trial ? "trial" : result->by,
               result->trial ? " " : "", text_or(result->trial, ""));
    if (result->commit)
        say_in(STYLE_DIM, " · commit %.8s", result->commit);
    say("\n%s", text_or(result->diff, ""));
}
