#include "falsify/opinion.h"

#include "base/clock.h"
#include "falsify/fence.h"
#include "world/secret.h"

extern const char data_falsify_opinion_md[], data_falsify_opinion_check_md[],
    data_falsify_opinion_rewording_md[], data_falsify_opinion_tool_json[],
    data_falsify_opinions_tool_json[];

enum { REASON_CHARACTERS = 400, TRIES = 2 };

#define ALL_FALSE "Answer `contradicts` only if every part of it is false."

static const char *const finding_names[] = {"insufficient", "supports", "contradicts",
                                            "supports_change"};

static const char *const instructions[] = {
    [SUBJECT_STATEMENT] = data_falsify_opinion_md,
    [SUBJECT_CHECK] = data_falsify_opinion_check_md,
    [SUBJECT_REWORDING] = data_falsify_opinion_rewording_md,
};

static bool read_finding(enum opinion_finding *out, const json_t *answer)
{
    for (size_t i = 0; i < COUNT_OF(finding_names); i++)
        if (text_equal_nocase(json_get_text(answer, "finding"), finding_names[i])) {
            *out = (enum opinion_finding)i;
            return true;
        }
    return false;
}

static const char *object_to(const json_t *answer)
{
    enum opinion_finding finding;

    if (read_finding(&finding, answer))
        return NULL;
    return "`finding` is supports, contradicts or insufficient.";
}

/* `answer` may be NULL. */
static void take_answer(struct question *question, const json_t *answer)
{
    struct arena *arena = question->trial->arena;
    const char *reason =
        text_or(json_get_text(answer, "reason"), answer ? "" : "It gave no usable answer.");
    const char *subject =
        question->check ? json_format(arena, question->check) : question->statement;

    question->reason =
        text_excerpt(arena, secret_mask(arena, span_of(reason)).data, REASON_CHARACTERS);
    if (!read_finding(&question->finding, answer) ||
        (question->finding == FINDING_SUPPORTS_CHANGE && !question->changed))
        question->finding = FINDING_INSUFFICIENT;
    trial_log(question->trial, "Second opinion",
              arena_printf(arena, "> %s\n%s: %s", subject, finding_names[question->finding],
                           question->reason));
}

static bool cites(const struct question *question, size_t number)
{
    ARRAY_EACH (citation, &question->citations)
        if (citation->observation == number)
            return true;
    return false;
}

static void add_date(struct buffer *prompt, const struct trial *trial)
{
    buffer_printf(prompt, "Today is %s.\n\n",
                  clock_format_day(trial->arena, clock_day(trial->now)));
}

static struct error *ask_alone(struct question *question, enum opinion_subject subject)
{
    const struct trial *trial = question->trial;
    struct arena *arena = trial->arena;
    struct buffer prompt = buffer_new(arena);
    json_t *answer;

    fence_add(&prompt, "Statement", question->statement);
    fence_add(&prompt, "It stands under", trial->brief.topic);
    fence_add(&prompt, "Its changed words", question->changed);
    fence_add(&prompt, "New wording", subject == SUBJECT_REWORDING ? trial->wording : NULL);
    ARRAY_EACH (observation, trial->observations) {
        if (subject == SUBJECT_REWORDING || !cites(question, observation->number))
            continue;
        fence_add(&prompt, "A probe was asked", observation->seen.request);
        fence_add(&prompt, "It found", observation_format(arena, &observation->seen));
    }
    add_date(&prompt, trial);
    fence_add(&prompt, "The git history adds", question->history);
    fence_add(&prompt, "Check", question->check ? json_format(arena, question->check) : NULL);
    if (question->needs_all_false)
        buffer_add_text(&prompt, ALL_FALSE);

    struct model_question asked = {instructions[subject], prompt.data,
                                   data_falsify_opinion_tool_json, TRIES, object_to};
    struct error *err = model_ask(&answer, arena, trial->model, &asked);

    if (!err)
        take_answer(question, answer);
    return err;
}

static void add_detail(struct buffer *list, const char *label, const char *text)
{
    if (text)
        buffer_printf(list, "   %s: %s\n", label, text_fold(list->arena, span_of(text)));
}

static void add_to_list(struct buffer *list, size_t number, const struct question *question)
{
    struct arena *arena = list->arena;
    struct strings cited = {0};

    buffer_printf(list, "%zu. %s\n", number, text_fold(arena, span_of(question->statement)));
    add_detail(list, "under", question->trial->brief.topic);
    add_detail(list, "changed words", question->changed);
    if (question->check) {
        /* The statement has been judged already, so the quotes are enough. */
        ARRAY_EACH (citation, &question->citations)
            add_detail(list, "seen",
                       arena_printf(arena, "%s: %s", citation->pointer,
                                    citation->absence ? "nothing found" : citation->quote));
        add_detail(list, "check", json_format(arena, question->check));
        return;
    }
    ARRAY_EACH (citation, &question->citations)
        ARRAY_PUSH(arena, &cited, arena_printf(arena, "%zu", citation->observation));
    strings_sort_unique(&cited);
    add_detail(list, "observations", strings_join(arena, &cited, " "));
    add_detail(list, "git history", question->history);
    add_detail(list, "note", question->needs_all_false ? ALL_FALSE : NULL);
}

static const char *lay_out_together(const struct questions *questions, enum opinion_subject subject)
{
    const struct trial *first = questions->items[0].trial;
    struct buffer prompt = buffer_new(first->arena), list = buffer_new(first->arena);

    for (size_t i = 0; i < questions->count; i++)
        add_to_list(&list, i + 1, &questions->items[i]);
    fence_add(&prompt, "Statements", list.data);
    ARRAY_EACH (observation, first->observations) {
        bool is_cited = false;

        ARRAY_EACH (question, questions)
            is_cited |= cites(question, observation->number);
        if (is_cited && subject == SUBJECT_STATEMENT)
            observation_add_to_prompt(&prompt, observation);
    }
    add_date(&prompt, first);
    buffer_add_text(&prompt, "Judge each statement on its own, and only by what is listed for it.");
    return prompt.data;
}

/* The one usable opinion on the statement with that number, or NULL. */
static const json_t *find_opinion(const json_t *opinions, size_t number)
{
    const json_t *found = NULL;

    for (size_t i = 0; i < json_array_size(opinions); i++) {
        const json_t *opinion = json_array_get(opinions, i);

        if (json_get_number(opinion, "statement", 0) != (double)number)
            continue;
        if (found || object_to(opinion))
            return NULL;
        found = opinion;
    }
    return found;
}

struct error *opinions_ask(struct questions *questions, enum opinion_subject subject)
{
    json_t *answer = NULL;
    struct error *err = NULL;

    if (questions->count > 1) {
        const struct trial *first = questions->items[0].trial;
        struct model_question asked = {.system = instructions[subject],
                                       .prompt = lay_out_together(questions, subject),
                                       .tool = data_falsify_opinions_tool_json};

        err = model_ask(&answer, first->arena, first->model, &asked);
    }
    for (size_t i = 0; !err && i < questions->count; i++) {
        const json_t *opinion = find_opinion(json_object_get(answer, "opinions"), i + 1);

        if (opinion)
            take_answer(&questions->items[i], opinion);
        else
            err = ask_alone(&questions->items[i], subject);
    }
    return err;
}
