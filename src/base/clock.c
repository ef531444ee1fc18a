#include "base/clock.h"

#include "base/environment.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { LAST_YEAR = 9999, NOT_A_NUMBER = -1 };

struct error *clock_now(int64_t *out)
{
    const char *fixed = environment_get("DOXA_NOW");

    if (fixed)
        return error_context(clock_parse(out, fixed), "DOXA_NOW");
    *out = time(NULL);
    return NULL;
}

int64_t clock_elapsed_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void clock_sleep_ms(int64_t milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

static int take_digits(const char **at, int most)
{
    int value = NOT_A_NUMBER;

    for (; most > 0 && is_digit(**at); most--, (*at)++)
        value = (value < 0 ? 0 : value * 10) + **at - '0';
    return value;
}

/* Which of the names the word is, from 1, whole or cut to three letters or more. */
static int take_name(const char **at, const char *const *names, size_t count)
{
    size_t length = 0;

    while (is_letter((*at)[length]))
        length++;
    for (size_t i = 0; length >= 3 && i < count; i++) {
        if (strncasecmp(*at, names[i], length) == 0) {
            *at += length;
            return (int)i + 1;
        }
    }
    return NOT_A_NUMBER;
}

static int take_month_name(const char **at)
{
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};

    return take_name(at, names, COUNT_OF(names));
}

static void skip_weekday(const char **at)
{
    static const char *const names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday"};

    take_name(at, names, COUNT_OF(names));
}

/* Takes the word, in any case, and the spaces after it. */
static bool take_word(const char **at, const char *word)
{
    if (strncasecmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    *at += strspn(*at, " ");
    return true;
}

struct date_part {
    int value;
    bool is_year, is_named_month;
    char separator; /* the one before it */
};

static struct date_part take_part(const char **at)
{
    static const char *const ordinals[] = {"st", "nd", "rd", "th"};
    struct date_part part = {.separator = **at};

    *at += strspn(*at, " ,./-");
    take_word(at, "of ");

    const char *start = *at;

    part.is_named_month = is_letter(*start);
    part.value = part.is_named_month ? take_month_name(at) : take_digits(at, 4);
    part.is_year = !part.is_named_month && *at - start == 4;
    for (size_t i = 0; i < COUNT_OF(ordinals); i++)
        if (strncasecmp(*at, ordinals[i], 2) == 0)
            *at += 2;
    return part;
}

enum clock_reading { READ, UNREADABLE, AMBIGUOUS };

static enum clock_reading take_date(struct tm *date, const char **at)
{
    if (strspn(*at, "0123456789") == 8) {
        date->tm_year = take_digits(at, 4) - 1900;
        date->tm_mon = take_digits(at, 2) - 1;
        date->tm_mday = take_digits(at, 2);
        return READ;
    }

    struct date_part first = take_part(at), second = take_part(at), third = take_part(at);
    struct date_part year = first, month = second, day = third;

    if (!first.is_year) {
        bool day_first = second.is_named_month ||
                         (!first.is_named_month && (first.value > 12 || second.separator == '.'));

        if (third.value >= 0 && !day_first && !first.is_named_month && first.value > 0 &&
            second.value > 0 && second.value <= 12 && first.value != second.value)
            return AMBIGUOUS;
        year = third;
        month = day_first ? second : first;
        day = day_first ? first : second;
    }
    *date =
        (struct tm){.tm_year = year.value - 1900, .tm_mon = month.value - 1, .tm_mday = day.value};
    return year.is_year && !day.is_named_month ? READ : UNREADABLE;
}

/* Seconds to add for the zone, which may be absent. */
static int64_t take_zone(const char **at)
{
    if (!take_word(at, "Z") && !take_word(at, "UTC"))
        take_word(at, "GMT");
    if ((**at != '+' && **at != '-') || !is_digit((*at)[1]))
        return 0;

    int64_t sign = *(*at)++ == '+' ? -1 : 1, minutes = (int64_t)take_digits(at, 2) * 60;

    *at += **at == ':';
    return sign * (minutes + (is_digit(**at) ? take_digits(at, 2) : 0)) * 60;
}

/* Seconds to add to midnight UTC, for a time of day with an optional zone. */
static bool take_time(int64_t *out, const char *at)
{
    enum { HALF_A_DAY = SECONDS_PER_DAY / 2 };
    int64_t seconds = 0;

    at += strspn(at, "Tt ,");
    take_word(&at, "at ");
    for (int unit = 3600; unit && is_digit(*at); unit /= 60) {
        int value = take_digits(&at, 2);

        if (value > (unit == 3600 ? 23 : 60))
            return false;
        seconds += (int64_t)value * unit;
        at += *at == ':';
    }
    if (*at == '.' || *at == ',')
        at += 1 + strspn(at + 1, "0123456789");
    at += strspn(at, " ");
    /* Phones and browsers put a narrow space here. */
    take_word(&at, "\u202f");
    if (take_word(&at, "am"))
        seconds %= HALF_A_DAY;
    else if (take_word(&at, "pm"))
        seconds = seconds % HALF_A_DAY + HALF_A_DAY;
    *out = seconds + take_zone(&at);
    return !*at;
}

/* Folded, and with the year of `Wed Jul 1 12:00:00 2026`, as date and git print it, moved forward.
 */
static const char *in_usual_order(struct arena *arena, const char *text)
{
    text = text_fold(arena, span_of(text));
    skip_weekday(&text);

    struct strings words = text_split(arena, text, ' ');

    for (size_t i = 3; i < words.count && strchr(words.items[2], ':'); i++) {
        const char *year = words.items[i];

        if (strlen(year) == 4 && strspn(year, "0123456789") == 4) {
            memmove(words.items + 3, words.items + 2, (i - 2) * sizeof *words.items);
            words.items[2] = year;
        }
    }
    return strings_join(arena, &words, " ");
}

static bool read_epoch(int64_t *out, const char *text)
{
    size_t digits = strspn(text, "0123456789");

    if ((digits != 10 && digits != 13) || !text_to_integer(out, text))
        return false;
    *out /= digits == 13 ? 1000 : 1;
    return true;
}

/* `text` is for messages. */
static struct error *parse(int64_t *out, const char *at, const char *text)
{
    struct tm date = {0};
    int64_t time_of_day;

    if (read_epoch(out, at))
        return NULL;

    enum clock_reading reading = take_date(&date, &at);
    struct tm normal = date;
    int64_t midnight = timegm(&normal);

    if (reading == AMBIGUOUS)
        return error_new(ERROR_INPUT,
                         "the date '%s' is ambiguous: either number could be the month; "
                         "write it as YYYY-MM-DD",
                         text);
    if (reading != READ || normal.tm_mon != date.tm_mon || normal.tm_mday != date.tm_mday ||
        date.tm_year + 1900 > LAST_YEAR || !take_time(&time_of_day, at))
        return error_new(ERROR_INPUT, "'%s' is not a date; write it as YYYY-MM-DD", text);
    *out = midnight + time_of_day;
    return NULL;
}

struct error *clock_parse(int64_t *out, const char *text)
{
    if (!strpbrk(text, " \t\r\n"))
        return parse(out, text, text);

    struct arena *scratch = arena_new();
    struct error *err = parse(out, in_usual_order(scratch, text), text);

    arena_free(scratch);
    return err;
}

bool clock_is_ambiguous(const char *text)
{
    skip_weekday(&text);
    return take_date(&(struct tm){0}, &text) == AMBIGUOUS;
}

int64_t clock_parse_day(const char *text)
{
    int64_t moment = 0;

    return !text || error_failed(clock_parse(&moment, text)) ? NO_DAY : clock_day(moment);
}

struct error *clock_parse_duration(int64_t *out, const char *text)
{
    static const struct {
        const char *name;
        int seconds;
    } units[] = {{"days", SECONDS_PER_DAY},
                 {"seconds", 1},
                 {"minutes", 60},
                 {"hours", 3600},
                 {"weeks", 7 * SECONDS_PER_DAY}};
    char *unit;
    double amount = strtod(text, &unit);
    bool has_amount = unit != text && amount >= 0 && amount < 1e9;

    unit += strspn(unit, " ");
    for (size_t i = 0; has_amount && i < COUNT_OF(units); i++) {
        if (strncasecmp(unit, units[i].name, strlen(unit)) == 0) {
            *out = (int64_t)(amount * units[i].seconds);
            return NULL;
        }
    }
    return error_new(ERROR_INPUT, "'%s' is not a length of time such as 30m, 12h or 2d", text);
}

int64_t clock_day(int64_t moment)
{
    return moment / SECONDS_PER_DAY - (moment % SECONDS_PER_DAY < 0);
}

char *clock_format(struct arena *arena, int64_t moment)
{
    struct tm date = {0};

    gmtime_r(&(time_t){moment}, &date);
    return arena_printf(arena, "%04d-%02d-%02dT%02d:%02d:%02dZ", date.tm_year + 1900,
                        date.tm_mon + 1, date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec);
}

char *clock_format_day(struct arena *arena, int64_t day)
{
    if (day == NO_DAY)
        return NULL;

    char *text = clock_format(arena, day * SECONDS_PER_DAY);

    text[strcspn(text, "T")] = '\0';
    return text;
}
