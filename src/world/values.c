#include "world/values.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"
#define KI 1024.0

enum { LONGEST_WORD = 16 };

struct unit_name {
    const char *spellings; /* each between spaces */
    enum value_unit unit;
    double scale;
};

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

static const struct unit_name *find_unit(const char *word, size_t length)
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
    const struct unit_name *unit = find_unit(at, length);

    if (!unit || is_name_byte(at[length]) ||
        (length == 1 && *at != '%' && !is_attached && *at != 's'))
        return !is_attached;
    /* 512M is a size, and 5m a time. */
    if (length == 1 && *at == 'M')
        unit = find_unit("mb", 2);
    value->unit_end = (size_t)(at - text) + length;
    value->unit = unit->unit;
    if (unit->unit == UNIT_NONE)
        value->number *= unit->scale;
    else
        value->scale = unit->scale;
    return true;
}

/* Reads 12, 1_000, 0.5, 1e3 or 0x10, and in prose 12,000. Returns how many bytes it takes. */
static size_t read_plain(double *out, const char *text, bool is_prose)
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
        value->end = (size_t)(at - text) + read_plain(&factor, at, false);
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
    out->end += read_plain(&out->number, text + start, is_prose);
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

        const struct unit_name *unit = find_unit(at, length);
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

bool value_agrees(struct arena *arena, const struct written_value *said,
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
        read_plain(&written, said->digits + (*said->digits == '-'), true);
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
