/* Whether two writings of a value mean the same, and how to write a new value like an old one. */
#include "world/values_reading.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

static bool is_close(double a, double b)
{
    return fabs(a - b) <= 1e-12 * fmax(fabs(a), fabs(b));
}

/* The unit that a word of a name gives: TIMEOUT_MS, maxAgeDays, from_secs. NULL if none does. */
static const struct unit_name *unit_in_name(const char *name, enum value_unit wanted)
{
    const struct unit_name *found = NULL;

    for (const char *at = text_or(name, ""); *at;) {
        size_t length = is_letter(*at) ? 1 : 0;

        while (length && is_letter(at[length]) && !(at[length] < 'a' && at[length - 1] >= 'a'))
            length++;

        const struct unit_name *unit = value_find_unit(at, length);
        bool is_plain_word = length == 1 || (length == 3 && strncasecmp(at, "min", 3) == 0);

        if (unit && unit->unit == wanted && !is_plain_word)
            found = unit;
        at += length ? length : 1;
    }
    return found;
}

/* A kilobyte is 1024 bytes to some, and 1000 to others. */
static double decimal_size(double scale)
{
    return pow(1000, round(log(scale) / log(KI)));
}

/* What `said` is to be multiplied by to give `seen`, of the factors that their units allow. 0 if
 * there is none. */
static double factor_between(const struct written_value *said, const struct written_value *seen,
                             const char *name)
{
    const struct unit_name *named = unit_in_name(name, said->unit);
    double factors[4] = {1};

    if (said->unit == UNIT_NONE) {
        /* "512k" may be 512 * 1024. */
        factors[1] = said->unit_end > said->end && seen->unit == UNIT_NONE ? KI / 1000 : 0;
    } else if (seen->unit != UNIT_NONE && seen->unit != said->unit) {
        bool is_lone_m = seen->unit == UNIT_TIME && seen->unit_end == seen->end + 1 &&
                         is_close(seen->scale, 60) && is_close(said->scale, KI * KI);

        factors[0] = is_lone_m ? 1 : 0;
    } else if (said->unit == UNIT_PERCENT) {
        factors[1] = seen->unit == UNIT_NONE && !named ? 0.01 : 0;
    } else if (seen->unit != UNIT_NONE || named) {
        double scale = seen->unit != UNIT_NONE ? seen->scale : named->scale;

        factors[0] = said->scale / scale;
        factors[1] = said->unit == UNIT_SIZE ? decimal_size(said->scale) / decimal_size(scale) : 0;
    } else {
        factors[1] = said->scale;
        factors[2] = said->unit == UNIT_TIME ? said->scale * 1000 : decimal_size(said->scale);
    }
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        if (factors[i] > 0 && is_close(said->number * factors[i], seen->number))
            return factors[i];
    }
    return 0;
}

/* Whether the numbers between the marks are the same, as far as the shorter goes. Beyond that,
 * `said` may only have zeros. */
static bool parts_agree(const char *said, const char *seen)
{
    while (is_digit(*said)) {
        char *said_end, *seen_end;

        if (strtoul(said, &said_end, 10) != strtoul(seen, &seen_end, 10))
            return false;
        said = said_end + (*said_end != '\0');
        seen = seen_end + (*seen_end != '\0');
    }
    return true;
}

static bool is_bare(const struct written_value *value)
{
    return value->unit_end == value->end && !value->digits[strspn(value->digits, DIGITS ".")];
}

/* 3.1 and 3.10 are one number, but two versions. */
static bool are_other_versions(const struct written_value *a, const struct written_value *b)
{
    return is_bare(a) && is_bare(b) && a->number >= 1 && !is_close(a->number, floor(a->number)) &&
           !text_equal(a->digits, b->digits);
}

static bool value_agrees(struct arena *arena, const struct written_value *said,
                         const struct written_value *seen, const char *name)
{
    const char *lowered = text_lower(arena, text_or(name, ""));
    bool is_version = said->form == VALUE_DOTTED || seen->form == VALUE_DOTTED ||
                      strstr(lowered, "version") || strstr(lowered, "dependencies");

    if (said->form >= VALUE_CLOCK || seen->form >= VALUE_CLOCK)
        return said->form == seen->form && parts_agree(said->digits, seen->digits);
    if (is_version && is_bare(said) && is_bare(seen))
        return parts_agree(said->digits, seen->digits);
    if (said->form != VALUE_NUMBER || seen->form != VALUE_NUMBER)
        return false;
    return factor_between(said, seen, name) > 0 && !are_other_versions(said, seen);
}

/* "30 2 * * *" runs at 02:30. */
static bool is_cron_time(struct arena *arena, const struct written_value *said, const char *text)
{
    char *end;
    long hour = strtol(said->digits, &end, 10), minute = strtol(end + 1, NULL, 10);
    const char *fields = arena_printf(arena, "%ld %ld * ", minute, hour);
    const char *found = strstr(text, fields);

    return found && (found == text || !(is_digit(found[-1]) || found[-1] == '/'));
}

bool value_stands_in(struct arena *arena, const struct written_value *said, const char *text,
                     const char *name)
{
    struct written_values seen = values_in_code(arena, text);

    ARRAY_EACH (value, &seen) {
        if (value_agrees(arena, said, value, name))
            return true;
    }
    if (strchr(said->digits, ',') && strstr(text, said->digits))
        return true;
    return said->form == VALUE_CLOCK && is_cron_time(arena, said, text);
}

/* As many parts of `version` as `said` has. */
static const char *cut_like(struct arena *arena, const char *said, const char *version)
{
    size_t length = strspn(version, DIGITS);

    for (; (said = strchr(said, '.')) && version[length] == '.'; said++)
        length += 1 + strspn(version + length + 1, DIGITS);
    return arena_strndup(arena, version, length);
}

static const char *with_commas(struct arena *arena, const char *digits)
{
    struct buffer out = buffer_new(arena);
    size_t whole = strcspn(digits, ".");

    for (size_t i = 0; digits[i]; i++) {
        if (i && i < whole && (whole - i) % 3 == 0 && is_digit(digits[i - 1]))
            buffer_add_char(&out, ',');
        buffer_add_char(&out, digits[i]);
    }
    return out.data;
}

const char *value_restate(struct arena *arena, const struct written_value *said, const char *was,
                          const char *now, const char *name)
{
    struct written_values olds = values_in_code(arena, was), news = values_in_code(arena, now);

    if (olds.count != 1 || news.count != 1 || !value_agrees(arena, said, olds.items, name))
        return NULL;

    const struct written_value *old = olds.items, *new = news.items;

    /* What stands around the number, as in `>=3.10` or `postgres:15`, must be as it was. */
    if (old->start != new->start || strncmp(was, now, old->start) != 0 ||
        !text_equal(was + old->unit_end, now + new->unit_end) || old->unit != new->unit)
        return NULL;
    if (is_bare(said) && is_bare(old) && is_bare(new))
        return strlen(said->digits) < strlen(old->digits) && strchr(old->digits, '.')
                   ? cut_like(arena, said->digits, new->digits)
                   : new->digits;
    if (old->form != VALUE_NUMBER || new->form != VALUE_NUMBER)
        return old->form == new->form ? new->digits : NULL;

    double factor = factor_between(said, old, name), written;

    if (factor <= 0 || is_close(old->number, 0) ||
        (said->unit == UNIT_NONE && !is_close(old->scale, new->scale)))
        return NULL;
    /* In "10k" the digits are not the number. */
    if (said->is_word)
        written = said->number;
    else
        value_read_number(&written, said->digits + (*said->digits == '-'), true);
    written *= new->number *new->scale / fabs(old->number * old->scale);
    if (!is_close(round(written * 100), written * 100) || strpbrk(said->digits, "*<"))
        return NULL;

    const char *digits = arena_printf(arena, "%.15g", round(written * 100) / 100);

    return strchr(said->digits, ',') ? with_commas(arena, digits) : digits;
}

const char *value_unquoted(struct arena *arena, const char *text)
{
    struct span inner = span_trim(span_of(text));

    if (inner.length > 1 && strchr("\"'`", inner.data[0]) &&
        inner.data[inner.length - 1] == inner.data[0] &&
        !memchr(inner.data + 1, inner.data[0], inner.length - 2))
        inner = span_slice(inner, 1, inner.length - 1);
    return span_copy(arena, inner);
}

/* With one kind of quote, and with a space only where it parts two words. */
static const char *without_layout(struct arena *arena, const char *text)
{
    struct buffer out = buffer_new(arena);

    for (const char *at = text_fold(arena, span_of(text)); *at; at++) {
        if (*at == ' ' && (is_punctuation(at[-1]) || is_punctuation(at[1])) &&
            (strchr("=:,[](){}", at[-1]) || strchr("=:,[](){}", at[1])))
            continue;
        buffer_add_char(&out, *at == '\'' ? '"' : *at);
    }
    return out.data;
}

static bool is_whole_number(struct written_value *out, struct arena *arena, const char *text)
{
    struct written_values values = values_in_code(arena, text);

    if (values.count != 1)
        return false;
    *out = values.items[0];
    return out->form == VALUE_NUMBER && out->start == 0 && !text[out->unit_end];
}

bool values_same(struct arena *arena, const char *a, const char *b)
{
    struct written_value first, second;

    a = value_unquoted(arena, a);
    b = value_unquoted(arena, b);
    if (text_equal(without_layout(arena, a), without_layout(arena, b)))
        return true;
    if (text_equal_nocase(a, b))
        return text_equal_nocase(a, "true") || text_equal_nocase(a, "false");
    if (!is_whole_number(&first, arena, a) || !is_whole_number(&second, arena, b))
        return false;
    /* Very long numbers are ids, of which only the same digits are the same. */
    return first.unit == second.unit && fabs(first.number) < 1e12 &&
           !are_other_versions(&first, &second) &&
           is_close(first.number * first.scale, second.number * second.scale);
}
