#include "check/log_date.h"

#include "base/clock.h"
#include "base/regex.h"
#include "base/text.h"

#include <stdlib.h>
#include <time.h>

#define MONTHS "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
#define MONTH "\\b(" MONTHS ")[a-z]*"
#define CLOCK "(\\d\\d?:\\d\\d(?::\\d\\d)?)(?:[.,]\\d+)?"
#define ZONE "(?: ?(Z\\b|UTC|GMT|[-+]\\d\\d:?\\d\\d)| (?-i:[A-Z]{3,4})\\b)?"

enum { FIRST_YEAR = 1900, EPOCH_DIGITS = 10 };

/* A way to write a date, and the group that holds each of its parts; 0 where it has none. */
static const struct date_form {
    const char *pattern;
    size_t year, month, day, clock, zone;
} forms[] = {
    {"(?<!\\d)(20\\d\\d)[-/.](\\d\\d?)[-/.](\\d\\d?)(?!\\d)(?:[T _]+" CLOCK ZONE ")?", 1, 2, 3, 4,
     5},
    {"(?<![\\d:])(\\d\\d?)[-/ ]" MONTH "[-/ ](20\\d\\d)(?:[: ]" CLOCK ZONE ")?", 3, 2, 1, 4, 5},
    {MONTH " +(\\d\\d?), (20\\d\\d)(?:,? " CLOCK ZONE ")?", 3, 1, 2, 4, 5},
    {MONTH " +(\\d\\d?) " CLOCK ZONE "(?: (20\\d\\d)\\b)?", 5, 1, 2, 3, 4},
    {"(?<!\\d)(\\d\\d)\\.(\\d\\d)\\.(20\\d\\d)(?: " CLOCK ZONE ")?", 3, 2, 1, 4, 5},
    {"(?<!\\d)(20\\d\\d)(0[1-9]|1[0-2])([0-3]\\d)(?:\\d{4,6})?(?!\\d)", 1, 2, 3, 0, 0},
};

static int number_at(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static int month_of(struct arena *arena, struct span written)
{
    static const char names[] = MONTHS;

    if (is_digit(written.data[0]))
        return number_at(span_copy(arena, written));
    return (int)(strcasestr(names, span_copy(arena, written)) - names) / 4 + 1;
}

static int64_t moment_of(struct tm date, struct span zone)
{
    if (!zone.data) {
        date.tm_isdst = -1;
        return mktime(&date);
    }
    if (zone.data[0] != '+' && zone.data[0] != '-')
        return timegm(&date);

    const char *hours = zone.data + 1, *minutes = zone.data + zone.length - 2;
    int offset = ((hours[0] - '0') * 10 + hours[1] - '0') * 3600 +
                 ((minutes[0] - '0') * 10 + minutes[1] - '0') * 60;

    return timegm(&date) - (zone.data[0] == '+' ? offset : -offset);
}

static int64_t read_date(struct arena *arena, const struct date_form *form,
                         const struct span *groups, int64_t now)
{
    struct span zone = form->zone ? groups[form->zone] : (struct span){0};
    struct tm date = {.tm_hour = 23, .tm_min = 59, .tm_sec = 59}, today;

    gmtime_r(&(time_t){now + SECONDS_PER_DAY}, &today);
    date.tm_mon = month_of(arena, groups[form->month]) - 1;
    date.tm_mday = number_at(span_copy(arena, groups[form->day]));
    if (form->clock && groups[form->clock].data) {
        const char *clock = span_copy(arena, groups[form->clock]),
                   *minutes = strchr(clock, ':') + 1;

        date.tm_hour = number_at(clock);
        date.tm_min = number_at(minutes);
        date.tm_sec = minutes[2] ? number_at(minutes + 3) : 0;
    }
    if (groups[form->year].data) {
        date.tm_year = number_at(span_copy(arena, groups[form->year])) - FIRST_YEAR;
        return moment_of(date, zone);
    }
    date.tm_year = today.tm_year;
    if (moment_of(date, zone) > now + SECONDS_PER_DAY)
        date.tm_year--;
    return moment_of(date, zone);
}

bool log_date_find(int64_t *out, struct arena *arena, const char *line, int64_t now)
{
    struct regex_match match;
    size_t first = SIZE_MAX;

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct regex *regex = regex_builtin(arena, forms[i].pattern, REGEX_CASELESS);

        if (regex_find(&match, regex, span_of(line), 0) == REGEX_MATCH && match.start < first) {
            first = match.start;
            *out = read_date(arena, &forms[i], match.groups, now);
        }
    }
    if (first != SIZE_MAX)
        return true;

    struct regex *epoch = regex_builtin(arena, "(?<![\\d.])[12]\\d{9}(?=(?:\\d{3})?(?!\\d))", 0);

    return regex_find(&match, epoch, span_of(line), 0) == REGEX_MATCH &&
           text_to_integer(out, arena_strndup(arena, line + match.start, EPOCH_DIGITS));
}
