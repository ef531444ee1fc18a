/* Holding what was seen against what a check expects. */
#include "base/clock.h"
#include "check/log_date.h"
#include "check/pattern.h"
#include "check/runner.h"
#include "world/secret.h"

#include <math.h>

enum { VALUE_LIMIT = 100, NUMBER_TEXT_LIMIT = 2000 };

struct error *judge_outcome(struct check_run *run, bool passed, const char *observed)
{
    run->result.outcome = passed ? CHECK_PASS : CHECK_FAIL;
    run->result.is_told = false;
    run->result.observed = observed;
    return NULL;
}

struct error *judge_nothing(struct check_run *run, bool passed, const char *observed)
{
    judge_outcome(run, passed, observed);
    run->result.is_told = true;
    return NULL;
}

struct error *judge_presence(struct check_run *run, bool is_there, const char *observed)
{
    return judge_outcome(run, is_there == run->check.exists, observed);
}

/* A value that drifts is corrected to two digits, as people write one: 7,100, not 7,083. */
static double rounded_roughly(double number)
{
    double step = pow(10, floor(log10(fabs(number))) - 1);

    return fabs(number) < 100 ? round(number) : round(number / step) * step;
}

struct error *judge_number(struct check_run *run, double number)
{
    const struct check *check = &run->check;
    const char *digits = arena_printf(run->arena, "%.15g", number);

    if (check_expects_one_value(check) && check->number.unit == UNIT_NONE) {
        run->result.expected = arena_printf(run->arena, "%.15g", check->number.number);
        run->result.value = digits;
        if (check->expects == EXPECTS_ABOUT)
            run->result.value = arena_printf(run->arena, "%.15g", rounded_roughly(number));
    }
    run->result.drifts = check->least != check->most;
    if (check->expects == EXPECTS_STATUS)
        digits = arena_printf(run->arena, "status %s", digits);
    return judge_outcome(run, number >= check->least && number <= check->most, digits);
}

struct error *judge_age(struct check_run *run, int64_t moment, const char *event)
{
    run->result.drifts = true;
    return judge_outcome(
        run, (double)(run->world->now - moment) <= run->check.most,
        arena_printf(run->arena, "%s %s", event, clock_format(run->arena, moment)));
}

static struct error *judge_number_in(struct check_run *run, const char *text)
{
    struct arena *arena = run->arena;
    const struct written_value *wanted = &run->check.number;
    struct written_values values = {0};

    if (strlen(text) <= NUMBER_TEXT_LIMIT)
        values = values_in_prose(arena, text);
    if (values.count != 1 || values.items[0].form != VALUE_NUMBER)
        return error_new(ERROR_SYSTEM, "\"%s\" is not one number; pick it out with `capture`",
                         text_excerpt(arena, text, VALUE_LIMIT));

    const struct written_value *seen = values.items;
    bool both_have_units = seen->unit != UNIT_NONE && wanted->unit != UNIT_NONE;

    if (both_have_units && seen->unit != wanted->unit)
        return error_new(ERROR_SYSTEM, "\"%s\" cannot be compared with %s", text,
                         run->check.expected);

    struct error *err = judge_number(
        run, both_have_units ? seen->number * seen->scale / wanted->scale : seen->number);

    run->result.observed = text;
    return err;
}

static struct error *judge_last_line(struct check_run *run, struct span text)
{
    struct span line, last = {0};
    int64_t moment;

    for (size_t number = 1; span_next_line(&line, &text); number++) {
        if (!span_trim(line).length)
            continue;

        enum regex_result found =
            run->check.pattern ? regex_find(NULL, run->check.pattern, line, 0) : REGEX_MATCH;

        if (found == REGEX_GAVE_UP)
            return error_new(ERROR_SYSTEM, "the pattern takes too long");
        if (found == REGEX_MATCH) {
            last = line;
            run->line = number;
        }
    }
    run->result.drifts = true;
    if (!last.data)
        return judge_outcome(run, false, "no line matches");
    if (!log_date_find(&moment, run->arena, text_valid(run->arena, last), run->world->now))
        return error_new(ERROR_SYSTEM, "line %zu, the last that matches, has no date", run->line);
    if (moment > run->world->now + 2 * (int64_t)SECONDS_PER_DAY)
        return error_new(ERROR_SYSTEM, "line %zu is dated in the future", run->line);
    return judge_age(run, moment < run->world->now ? moment : run->world->now, "last on");
}

/* It may end up in a note, where it must stay a few words of one sentence. */
static bool is_fit_for_a_sentence(struct arena *arena, const char *value)
{
    return *value && strlen(value) <= VALUE_LIMIT && !strpbrk(value, "<`|[]\t") &&
           text_equal(text_printable(arena, value, false), value);
}

static struct error *judge_value(struct check_run *run, const char *value, bool is_ambiguous)
{
    const struct check *check = &run->check;
    struct error *err = NULL;

    if (check->expects == EXPECTS_EQUAL && strstr(value, "\xef\xbf\xbd"))
        return error_new(ERROR_SYSTEM, "the value is not UTF-8; name the file's `encoding`");
    if (check->expects == EXPECTS_EQUAL) {
        run->result.expected = value_unquoted(run->arena, check->expected);
        run->result.value = is_fit_for_a_sentence(run->arena, value) ? value : NULL;
        judge_outcome(run, values_same(run->arena, value, check->expected),
                      *value ? value : "empty");
    } else if (check_expects_text(check)) {
        judge_outcome(run, check->expects == EXPECTS_MATCH, *value ? value : "empty");
    } else {
        err = judge_number_in(run, value);
    }
    if (is_ambiguous && run->result.outcome == CHECK_FAIL)
        run->result.value = NULL;
    return err;
}

static struct error *judge_plain_text(struct check_run *run, struct span text)
{
    struct pattern_match match = {.found = true, .value = text};
    struct error *err;

    run->result.value = NULL;
    if (run->check.expects == EXPECTS_NEWER)
        return judge_last_line(run, text);
    if (run->check.pattern && (err = pattern_find(&match, run->arena, &run->check, text)))
        return err;
    run->line = match.line;
    run->matched = match.whole;
    run->is_inside_word = match.is_inside_word;
    if (!match.found)
        return judge_nothing(run, run->check.expects == EXPECTS_LACK, "no match");
    return judge_value(run, text_valid(run->arena, span_trim(match.value)), match.has_other_value);
}

/* So that a check written on one system holds for a checkout with other line ends. */
struct span judge_with_line_feeds(struct arena *arena, struct span text)
{
    if (!text.length)
        return span_of("");
    if (!memchr(text.data, '\r', text.length))
        return text;

    struct buffer lines = buffer_new(arena);

    for (struct span line; span_next_line(&line, &text);) {
        buffer_add_span(&lines, line);
        buffer_add_char(&lines, '\n');
    }
    return buffer_span(&lines);
}

struct error *judge_text(struct check_run *run, struct span text)
{
    text = judge_with_line_feeds(run->arena, text);

    struct span masked = secret_mask(run->arena, text);
    struct check_run unmasked = *run;
    struct error *err = judge_plain_text(run, masked);

    if (err || masked.data == text.data)
        return err;
    if (error_failed(judge_plain_text(&unmasked, text)) ||
        run->result.outcome != unmasked.result.outcome ||
        (run->check.expects == EXPECTS_EQUAL &&
         !text_equal(run->result.observed, unmasked.result.observed)))
        return error_new(ERROR_INPUT, "the answer rests on a value that looks like a secret");
    return NULL;
}
