/* Reading the values in a text. values_compare.c says whether two of them agree. */
#include "world/values_reading.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_WORD = 16 };

static const struct unit_name units[] = {
    {" % percent pct ", UNIT_PERCENT, 1},
    {" ns nanos nanosecond nanoseconds ", UNIT_TIME, 1e-9},
    {" micros microsecond microseconds usec ", UNIT_TIME, 1e-6},
    {" ms msec msecs millis millisecond milliseconds ", UNIT_TIME, 1e-3},
    {" s sec secs second seconds ", UNIT_TIME, 1},
    {" m min mins minute minutes ", UNIT_TIME, 60},
    {" h hr hrs hour hours ", UNIT_TIME, 3600},
    {" d day days ", UNIT_TIME, 86400},
    {" w week weeks ", UNIT_TIME, 604800},
    {" byte bytes ", UNIT_SIZE, 1},
    {" kb kib ki kilobyte kilobytes ", UNIT_SIZE, KI},
    {" mb mib mi megabyte megabytes ", UNIT_SIZE, KI *KI},
    {" g gb gib gi gigabyte gigabytes ", UNIT_SIZE, KI *KI *KI},
    {" tb tib ti terabyte terabytes ", UNIT_SIZE, KI *KI *KI *KI},
    {" k thousand ", UNIT_NONE, 1e3},
    {" million ", UNIT_NONE, 1e6},
    {" billion ", UNIT_NONE, 1e9},
    /* Suffixes that leave a number as it is. */
    {" l ll u ul ull f x px em rem pt st nd rd th hz fps ", UNIT_NONE, 1},
};

static const char *const number_words[] = {
    "zero",     "one",     "two",     "three",     "four",     "five",     "six",
    "seven",    "eight",   "nine",    "ten",       "eleven",   "twelve",   "thirteen",
    "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"};

static size_t letters_at(const char *text)
{
    size_t length = 0;

    while (is_letter(text[length]))
        length++;
    return length;
}

const struct unit_name *value_find_unit(const char *word, size_t length)
{
    char padded[LONGEST_WORD + 3] = " ";

    if (!length || length > LONGEST_WORD)
        return NULL;
    memcpy(padded + 1, word, length);
    padded[length + 1] = ' ';
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasestr(units[i].spellings, padded))
            return &units[i];
    }
    return NULL;
}

/* Reads the unit after the digits. False if they run on into a word that is no unit, as in 2FA. */
static bool read_unit(struct written_value *value, const char *text)
{
    const char *at = text + value->end;
    bool is_attached = is_name_byte(*at);

    if (*at == ' ' || (*at == '-' && is_letter(at[1])))
        at++;
    else if (text_starts_with(at, "\xc2\xa0"))
        at += 2;
    if (text_starts_with(at, "* time."))
        at += strlen("* time.");
    else if (text_starts_with(at, "*time."))
        at += strlen("*time.");

    size_t length = *at == '%' ? 1 : letters_at(at);
    const struct unit_name *unit = value_find_unit(at, length);

    if (!unit || is_name_byte(at[length]) ||
        (length == 1 && *at != '%' && !is_attached && *at != 's'))
        return !is_attached;
    /* 512M is a size, and 5m a time. */
    if (length == 1 && *at == 'M')
        unit = value_find_unit("mb", 2);
    value->unit_end = (size_t)(at - text) + length;
    value->unit = unit->unit;
    if (unit->unit == UNIT_NONE)
        value->number *= unit->scale;
    else
        value->scale = unit->scale;
    return true;
}

size_t value_read_number(double *out, const char *text, bool is_prose)
{
    char plain[64];
    size_t used = 0, at = 0;
    char *end;

    if (text[0] == '0' && (text[1] | 0x20) == 'x') {
        *out = (double)strtoull(text, &end, 16);
        return (size_t)(end - text);
    }
    for (bool has_point = false; used < sizeof plain - 8; at++) {
        bool groups = is_prose && text[at] == ',' && strspn(text + at + 1, DIGITS) == 3;

        if (groups || (text[at] == '_' && is_digit(text[at + 1])))
            continue;
        if (text[at] == '.' && !has_point && is_digit(text[at + 1]))
            has_point = true;
        else if (!is_digit(text[at]))
            break;
        plain[used++] = text[at];
    }
    plain[used] = '\0';
    if (!text_to_number(out, plain))
        *out = 0;
    if ((text[at] | 0x20) == 'e' && is_digit(text[at + 1 + (text[at + 1] == '-')])) {
        long power = strtol(text + at + 1, &end, 10);

        if (labs(power) < 30 && !is_name_byte(*end)) {
            *out *= pow(10, (double)power);
            at = (size_t)(end - text);
        }
    }
    return at;
}

/* Multiplies out what follows a number: `* 1024`, `<< 20`. */
static void read_factors(struct written_value *value, const char *text)
{
    for (;;) {
        const char *at = text + value->end + strspn(text + value->end, " ");
        bool shifts = text_starts_with(at, "<<");
        double factor;

        if (!shifts && *at != '*')
            return;
        at += shifts ? 2 : 1;
        at += strspn(at, " ");
        if (!is_digit(*at))
            return;
        value->end = (size_t)(at - text) + value_read_number(&factor, at, false);
        value->number *= shifts ? pow(2, factor) : factor;
    }
}

/* How long the run of numbers joined by `mark` is, and how many they are. */
static size_t joined_length(size_t *parts, const char *text, char mark)
{
    size_t length = strspn(text, DIGITS);

    for (*parts = 1; text[length] == mark && is_digit(text[length + 1]); ++*parts)
        length += 1 + strspn(text + length + 1, DIGITS);
    return length;
}

/* Reads a date, a time of day or a dotted version. Returns its length, or 0. */
static size_t read_compound(enum value_form *form, const char *text)
{
    size_t parts, first = strspn(text, DIGITS), length = joined_length(&parts, text, '-');

    *form = VALUE_DATE;
    if (parts == 3 && first == 4 && length == strlen("2026-07-01"))
        return length;
    *form = VALUE_CLOCK;
    length = joined_length(&parts, text, ':');
    if (parts > 1 && first <= 2 && length == first + 3 * (parts - 1) && text[first + 1] < '6')
        return length;
    *form = VALUE_DOTTED;
    length = joined_length(&parts, text, '.');
    if (parts > 2)
        return length;
    *form = VALUE_NUMBER;
    return 0;
}

static bool ends_with_any(const char *text, size_t end, const char *const *phrases)
{
    for (; *phrases; phrases++) {
        size_t length = strlen(*phrases);

        if (length > end || strncasecmp(text + end - length, *phrases, length) != 0)
            continue;
        if (length == end || !is_letter(**phrases) || !is_letter(text[end - length - 1]))
            return true;
    }
    return false;
}

static enum value_bound bound_of(const char *text, const struct written_value *value)
{
    static const char *const reversed_up[] = {"no more than",  "not more than", "not exceed",
                                              "never exceeds", "no older than", NULL};
    static const char *const reversed_down[] = {"no less than", "no fewer than", NULL};
    static const char *const upper[] = {"under",        "below", "at most", "up to", "less than",
                                        "within",       "<",     "<=",      "≤",     "fewer than",
                                        "smaller than", NULL};
    static const char *const lower[] = {"over", "above", "at least", "more than",   "exceeds",
                                        ">",    ">=",    "≥",        "larger than", "greater than",
                                        NULL};
    static const char *const rough[] = {
        "about", "around", "roughly", "approximately", "some", "nearly", "~", "≈", NULL};
    const char *after = text + value->unit_end;
    size_t end = value->start;

    while (end && strchr(" `*v", text[end - 1]) && (text[end - 1] != 'v' || end == value->start))
        end--;
    if (ends_with_any(text, end, reversed_down))
        return VALUE_AT_LEAST;
    if (ends_with_any(text, end, reversed_up) || ends_with_any(text, end, upper) ||
        text_starts_with(after, " or less") || text_starts_with(after, " or fewer"))
        return VALUE_AT_MOST;
    if (ends_with_any(text, end, lower) || *after == '+' || text_starts_with(after, " or more") ||
        text_starts_with(after, " or later") || text_starts_with(after, " or newer"))
        return VALUE_AT_LEAST;
    return ends_with_any(text, end, rough) ? VALUE_ROUGHLY : VALUE_EXACT;
}

/* Reads the value whose first digit is at `start`. `out->unit_end` is set even if it is none. */
static bool read_digits(struct written_value *out, const char *text, size_t start, bool is_prose)
{
    *out = (struct written_value){.start = start, .scale = 1};
    out->end = start + read_compound(&out->form, text + start);
    if (out->form != VALUE_NUMBER) {
        out->unit_end = out->end;
        return true;
    }
    out->end += value_read_number(&out->number, text + start, is_prose);
    read_factors(out, text);
    out->unit_end = out->end;
    if (start && text[start - 1] == '-' && (start == 1 || strchr(" `=:(\"'", text[start - 2]))) {
        out->number = -out->number;
        out->start--;
    }
    return read_unit(out, text);
}

static bool read_number_word(struct written_value *out, const char *text, size_t start,
                             size_t length)
{
    for (size_t i = 0; i < COUNT_OF(number_words); i++) {
        if (strlen(number_words[i]) != length ||
            strncasecmp(text + start, number_words[i], length) != 0)
            continue;
        *out = (struct written_value){.start = start,
                                      .end = start + length,
                                      .unit_end = start + length,
                                      .number = (double)i,
                                      .scale = 1,
                                      .is_word = true};
        /* "two-factor" and "zero-copy" count nothing. */
        return read_unit(out, text) && text[out->unit_end] != '-';
    }
    return false;
}

/* Whether the digits after a word are its version: v2, python3.11. */
static bool is_version_suffix(const char *word, size_t letters)
{
    const char *after = word + letters + strspn(word + letters, DIGITS);

    if (!is_digit(word[letters]))
        return false;
    return (letters == 1 && (*word | 0x20) == 'v') || (after[0] == '.' && is_digit(after[1]));
}

static struct written_values values_in(struct arena *arena, const char *text, bool is_prose)
{
    struct written_values values = {0};

    for (size_t at = 0; text[at];) {
        size_t letters = letters_at(text + at);
        struct written_value value;
        bool found;

        if (!is_name_byte(text[at])) {
            at++;
            continue;
        }
        if (is_digit(text[at]) || is_version_suffix(text + at, letters))
            found = read_digits(&value, text, at + letters, is_prose);
        else
            found = is_prose && read_number_word(&value, text, at, letters);
        if (found) {
            value.digits = arena_strndup(arena, text + value.start, value.end - value.start);
            value.bound = bound_of(text, &value);
            ARRAY_PUSH(arena, &values, value);
            at = value.unit_end;
        }
        while (is_name_byte(text[at]))
            at++;
    }
    return values;
}

struct written_values values_in_prose(struct arena *arena, const char *text)
{
    return values_in(arena, text, true);
}

struct written_values values_in_code(struct arena *arena, const char *text)
{
    return values_in(arena, text, false);
}
