#include "check/correction.h"

#include "check/assertions.h"
#include "check/terms.h"

#define RULE_WORDS \
    " must never always should shall ought avoid ensure don forbidden mandatory please "
#define REASON_WORDS \
    " because since so therefore hence thus due reason means order otherwise if unless until" \
    " instead rather than enough too latest newest oldest same matches matching like "
#define FLAG_WORDS " true false yes no on off enabled disabled none null "

bool correction_is_safe(struct arena *arena, const char *claim)
{
    struct assertions clauses = assertions_of(arena, claim);
    struct strings tokens = terms_tokens(arena, claim);

    ARRAY_EACH (token, &tokens) {
        if (terms_listed(RULE_WORDS REASON_WORDS, *token))
            return false;
    }
    return clauses.count == 1 && clauses.items[0].values.count <= 1 && !strchr(claim, '(');
}

/* Scripts without spaces need none around a value. */
static bool extends_word(const char *text, const char *at)
{
    while (at > text && (*at & 0xc0) == 0x80)
        at--;
    if (!*at)
        return false;

    struct span rest = span_of(at);
    int32_t code_point = text_next_code_point(&rest);

    return code_point == '_' || code_point == '-' ||
           (code_point_is_word(code_point) && !code_point_is_cjk(code_point));
}

/* Where `value` stands in the text as a whole word, if it does so exactly once. */
static const char *only_place_of(const char *text, const char *value)
{
    size_t length = strlen(value);
    const char *found = NULL;

    for (const char *at = text; length && (at = strstr(at, value)); at++) {
        const char *end = at + length;

        if ((at > text && extends_word(text, at - 1)) || extends_word(text, end))
            continue;
        if (found || (*end == '.' && is_alphanumeric(end[1])) ||
            (at > text + 1 && at[-1] == '.' && is_alphanumeric(at[-2])))
            return NULL;
        found = at;
    }
    return found;
}

static bool is_new_value(struct arena *arena, const char *was, const char *now)
{
    double number;

    if (!*now || strpbrk(now, "${") || (text_to_number(&number, now) && number == 0))
        return false;
    return !text_equal_nocase(was, now) && !values_same(arena, was, now);
}

static const char *spliced(struct arena *arena, const char *claim, size_t start, size_t end,
                           const char *value)
{
    return arena_printf(arena, "%.*s%s%s", (int)start, claim, value, claim + end);
}

/* The claim with the new value, before that is tested. */
static const char *reworded(struct arena *arena, const char *claim, const struct exhibit *was,
                            const char *now)
{
    const struct written_values *numbers = &assertions_of(arena, claim).items[0].values;
    const char *name =
        arena_printf(arena, "%s %s", text_or(was->place, ""), text_or(was->subject, ""));

    if (numbers->count && value_stands_in(arena, numbers->items, was->value, name)) {
        const char *digits = value_restate(arena, numbers->items, was->value, now, name);

        /* "1 workers" and "4 worker" would need another word changed. */
        if (!digits || text_equal(digits, "1") || numbers->items[0].number == 1)
            return NULL;
        return spliced(arena, claim, numbers->items[0].start, numbers->items[0].end, digits);
    }

    const char *old = only_place_of(claim, was->value);

    /* A yes or a no is only swapped where it is quoted: "Logging is on" is a sentence. */
    if (!old || numbers->count ||
        (terms_listed(FLAG_WORDS, text_lower(arena, was->value)) &&
         (old == claim || old[-1] != '`')))
        return NULL;

    size_t start = (size_t)(old - claim);

    return spliced(arena, claim, start, start + strlen(was->value), now);
}

const char *correction_of(struct arena *arena, const char *claim, const char *context,
                          const struct exhibit *was, const char *now)
{
    struct exhibit exhibit = *was;
    const struct exhibits evidence = {&exhibit, 1, 1};

    if (was->shape != EXHIBIT_TEXT || !was->value || !now || !correction_is_safe(arena, claim))
        return NULL;
    now = value_unquoted(arena, now);

    struct fit before = fit_judge(arena, claim, context, &evidence);

    if (before.grade != FIT_WHOLE || before.is_wordy || !is_new_value(arena, was->value, now))
        return NULL;

    const char *corrected = reworded(arena, claim, was, now);

    if (!corrected || text_equal(corrected, claim))
        return NULL;
    exhibit.value = now;
    return fit_judge(arena, corrected, context, &evidence).grade == FIT_WHOLE ? corrected : NULL;
}
