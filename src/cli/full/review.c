#include "cli/results.h"
#include "cli/writing.h"
#include "falsify/review_queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct flag flags[] = {
    {"list", NULL, "show what waits, and ask nothing; the default without a terminal", 0},
    {"accept", "TRIAL", "apply a waiting verdict", 0},
    {"decline", "TRIAL", "discard it, and any dispute that it raised", 0},
    {0},
};

#define ONLY(kind) (1U << (kind))
#define ANY_CLAIM (ONLY(MATTER_VERDICT) | ONLY(MATTER_DISPUTE) | ONLY(MATTER_PREFERENCE))

static const struct choice {
    const char *key, *label;
    enum decision decision;
    unsigned kinds;
} choices[] = {
    {"a", "accept", DECIDE_ACCEPT, ONLY(MATTER_VERDICT)},
    {"a", "admit it, with its alternatives", DECIDE_ACCEPT, ONLY(MATTER_HYPOTHESIS)},
    {"d", "decline", DECIDE_DECLINE, ONLY(MATTER_VERDICT)},
    {"y", "I know it is true", DECIDE_CONFIRM, ANY_CLAIM | ONLY(MATTER_ALTERNATIVE)},
    {"c", "correct it", DECIDE_CORRECT, ANY_CLAIM},
    {"r", "retract it", DECIDE_RETRACT, ANY_CLAIM | ONLY(MATTER_ALTERNATIVE)},
    {"n", "not a claim", DECIDE_SET_ASIDE, ONLY(MATTER_DISPUTE)},
    {"1", "the first is right", DECIDE_KEEP_FIRST, ONLY(MATTER_CONFLICT)},
    {"2", "the second is", DECIDE_KEEP_SECOND, ONLY(MATTER_CONFLICT)},
    {"b", "both are", DECIDE_KEEP_BOTH, ONLY(MATTER_CONFLICT)},
};

static const char *consequence(const struct verdict *verdict)
{
    switch (waiting_as_accepted(verdict).effect) {
    case EFFECT_MEASURE:
        return "stamps it measured";
    case EFFECT_BURY:
        return verdict->replacement ? "buries it under the new words" : "retracts it";
    case EFFECT_REFINE:
        return "puts the new words in its place";
    case EFFECT_DISPUTE:
        return "disputes it";
    default:
        return "leaves it as it is, and out of the queue";
    }
}

static void print_ruling(const struct call *call, const struct ruling *ruling)
{
    say_in(STYLE_DOUBT, "    %s", outcome_name(ruling->verdict.outcome));
    say(", said %s %s in trial %s\n", ruling->by,
        describe_age(call->arena, ruling->day, call->vault->today), ruling->trial);
    print_verdict(call, &ruling->verdict);
    say("    Accepting %s.\n", consequence(&ruling->verdict));
}

static void print_objection(const struct call *call, const json_t *entry)
{
    const char *keys[] = {"reason", "evidence", "excerpt"};

    say_in(STYLE_DOUBT, "    disputed by %s\n",
           text_or(json_get_text(entry, "channel"),
                   text_or(json_get_text(entry, "reasoner"),
                           text_or(json_get_text(entry, "source"), "someone"))));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        print_field(call, arena_printf(call->arena, "%s: ", keys[i]),
                    json_get_text(entry, keys[i]));
}

static void print_matter(const struct call *call, const struct review_queue *review_queue,
                         const struct matter *matter)
{
    static const char *const titles[] = {"A verdict",
                                         "A disputed claim",
                                         "Two claims that conflict",
                                         "Does this still hold?",
                                         "A proposed hypothesis",
                                         "An open explanation"};

    say_in(STYLE_BOLD, "%td of %zu · %s\n", matter - review_queue->items + 1, review_queue->count,
           titles[matter->kind]);
    if (matter->memory)
        print_memory(call, matter->memory);
    if (matter->kind == MATTER_ALTERNATIVE)
        say_in(STYLE_DIM, "beside\n");
    if (matter->other)
        print_memory(call, matter->other);
    if (matter->ruling)
        print_ruling(call, matter->ruling);
    if (matter->kind == MATTER_DISPUTE)
        print_objection(call, matter->memory->dispute);
    if (matter->proposal)
        say("%s\n    seen together on %zu of %s · %s\n",
            matter->proposal->explanations[EXPLANATION_CAUSE],
            matter->proposal->association.together,
            text_count(call->arena, matter->proposal->association.cause_days, "day"),
            matter->proposal->id);
}

/* Trimmed. NULL at the end of the input. */
static const char *ask(const struct call *call, const char *prompt)
{
    char *line = NULL;
    size_t size = 0;

    say_in(STYLE_BOLD, "%s", prompt);
    fflush(stdout);

    const char *answer =
        getline(&line, &size, stdin) < 0 ? NULL : text_fold(call->arena, span_of(line));

    free(line);
    return answer;
}

static void print_choices(const struct matter *matter)
{
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i].kinds & ONLY(matter->kind))
            say("[%s] %s  ", choices[i].key, choices[i].label);
    say("\n%s[Enter] later  [q] quit\n", matter->ruling ? "[t] transcript  " : "");
}

static const struct choice *find_choice(const struct matter *matter, const char *key)
{
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i].kinds & ONLY(matter->kind) && text_equal_nocase(choices[i].key, key))
            return &choices[i];
    return NULL;
}

static struct error *print_transcript(const struct call *call, const struct ruling *ruling)
{
    struct span text;
    struct error *err =
        vault_read(&text, call->arena, call->vault, ruling_transcript_path(call->arena, ruling));

    if (!err)
        say("%s\n", text_or(text.data, "The transcript is gone."));
    return err;
}

static struct error *carry_out(const struct call *call, struct matter *matter,
                               enum decision decision, const char *text)
{
    struct receipt receipt;
    bool stands;
    struct error *err = matter_refresh(&stands, call->arena, call->vault, matter);

    if (!err && !stands)
        say("It changed while you were deciding, so nothing was done.\n");
    if (err || !stands ||
        (err = matter_decide(&receipt, call->arena, call->vault, matter, decision, text,
                             call->dry_run)))
        return err;
    ARRAY_EACH (memory, &receipt.memories) {
        print_memory(call, *memory);
        if (decision == DECIDE_CONFIRM && (*memory)->dispute)
            say_in(STYLE_DOUBT, "It stays disputed until its %s agrees; mend that, or the words.\n",
                   text_or(json_get_text((*memory)->dispute, "channel"), "objector"));
    }
    print_receipt(call, &receipt);
    return NULL;
}

/* Asks until the matter is decided or put off. A refused answer is explained, and asked again. */
static struct error *discuss(bool *quits, const struct call *call, struct matter *matter)
{
    for (;;) {
        print_choices(matter);

        const char *answer = ask(call, "> "), *text = NULL;
        const struct choice *choice = find_choice(matter, answer);
        struct error *err = NULL;

        if ((*quits = !answer || text_equal_nocase(answer, "q")) || !*answer)
            return NULL;
        if (matter->ruling && text_equal_nocase(answer, "t"))
            err = print_transcript(call, matter->ruling);
        if (choice && choice->decision == DECIDE_CORRECT &&
            !*(text = text_or(ask(call, "The right words: "), "")))
            continue;
        if (choice && !(err = carry_out(call, matter, choice->decision, text)))
            return NULL;
        if (err && err->kind == ERROR_SYSTEM)
            return err;
        if (err)
            say_in(STYLE_BAD, "%s\n", error_take(call->arena, err));
    }
}

static struct error *walk_through(const struct call *call, struct review_queue *review_queue)
{
    struct error *err = NULL;
    bool quits = false, stands;

    for (size_t i = 0; !err && !quits && i < review_queue->count; i++) {
        if ((err = matter_refresh(&stands, call->arena, call->vault, &review_queue->items[i])) ||
            !stands)
            continue;
        print_matter(call, review_queue, &review_queue->items[i]);
        err = discuss(&quits, call, &review_queue->items[i]);
        say("\n");
    }
    if (!err && !quits)
        say("That is all.\n");
    return err;
}

static void list(const struct call *call, const struct review_queue *review_queue)
{
    json_t *items = json_new_array(call->arena);

    ARRAY_EACH (matter, review_queue) {
        if (call->json) {
            json_array_append(items, matter_json(call->arena, matter));
            continue;
        }
        print_matter(call, review_queue, matter);
        say("\n");
    }
    if (call->json)
        print_items(call->arena, items);
    else if (!review_queue->count)
        say("Nothing waits for review.\n");
    else if (review_queue->items[0].kind == MATTER_VERDICT)
        say("Run 'doxa review' in a terminal to decide, or use --accept TRIAL and --decline TRIAL.\n");
    else
        say("Run 'doxa review' in a terminal to decide, or use 'doxa supersede', 'retract' or 'stamp'.\n");
}

static struct error *settle_trial(json_t *items, const struct call *call, const char *trial,
                                  bool accept)
{
    struct strings verdicts;
    struct error *err = waiting_of_trial(&verdicts, call->arena, call->vault, trial);

    if (err)
        return err;
    ARRAY_EACH (id, &verdicts) {
        struct result result;

        if ((err = waiting_settle(&result, call->arena, call->vault, *id, accept, call->dry_run)))
            return err;
        json_array_append(items, result_json(call->arena, &result));
        if (!call->json)
            print_result(call, &result);
    }
    return NULL;
}

static struct error *settle_named(const struct call *call)
{
    json_t *items = json_new_array(call->arena);
    struct error *err = NULL;

    ARRAY_EACH (trial, call_values(call, "accept"))
        if (!err)
            err = settle_trial(items, call, *trial, true);
    ARRAY_EACH (trial, call_values(call, "decline"))
        if (!err)
            err = settle_trial(items, call, *trial, false);
    if (call->json && json_array_size(items))
        print_items(call->arena, items);
    return err;
}

static struct error *run(struct call *call)
{
    struct review_queue review_queue;
    struct error *err;

    if (call_has(call, "accept") || call_has(call, "decline"))
        return settle_named(call);
    if ((err = review_queue_load(&review_queue, call->arena, call->vault)))
        return err;
    if (review_queue.count && !call->json && !call_has(call, "list") && isatty(STDIN_FILENO) &&
        isatty(STDOUT_FILENO))
        return walk_through(call, &review_queue);
    list(call, &review_queue);
    return NULL;
}

const struct command command_review = {
    .name = "review",
    .summary = "decide what waits for a person: verdicts, disputes, conflicts and more",
    .group = GROUP_CHECKING,
    .needs = NEEDS_VAULT,
    .writes = true,
    .flags = {flags},
    .run = run,
};
