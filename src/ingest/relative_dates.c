#include "ingest/relative_dates.h"

#include "base/clock.h"
#include "ingest/phrasing.h"

#include <time.h>

enum { WEEK = 7, SATURDAY = 5, FIRST_WEEKDAY_OF_1970 = 3, MONTHS = 12 };
/* The groups of the pattern RELATIVE_DATE. */
enum {
    GROUP_PREPOSITION = 1,
    GROUP_NAMED_DAY,
    GROUP_DIRECTION,
    GROUP_PERIOD,
    GROUP_COUNT,
    GROUP_UNIT,
    GROUP_AGO,
    GROUP_PART
};

static const char *const weekdays[WEEK] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                           "Friday", "Saturday", "Sunday"};
static const char *const months[MONTHS] = {"January",   "February", "March",    "April",
                                           "May",       "June",     "July",     "August",
                                           "September", "October",  "November", "December"};

struct date_phrase {
    const char *groups[REGEX_GROUPS]; /* in lower case; NULL for one that took no part */
    int64_t today;
    bool is_past; /* the sentence is in the past tense */
};

struct resolved_date {
    const char *words;       /* NULL if the phrase is left as it is */
    const char *preposition; /* that the words need, unless the phrase has its own */
    int64_t last_day;
};

/* 0 for Monday. */
static int64_t weekday_of(int64_t day)
{
    return ((day + FIRST_WEEKDAY_OF_1970) % WEEK + WEEK) % WEEK;
}

static struct resolved_date one_day(struct arena *arena, int64_t day)
{
    const char *words =
        arena_printf(arena, "%s %s", weekdays[weekday_of(day)], clock_format_day(arena, day));

    return (struct resolved_date){words, "on", day};
}

static struct resolved_date week_of(struct arena *arena, int64_t day)
{
    int64_t monday = day - weekday_of(day);

    return (struct resolved_date){
        arena_printf(arena, "the week of %s", clock_format_day(arena, monday)), "in",
        monday + WEEK - 1};
}

static struct resolved_date weekend_of(struct arena *arena, int64_t day)
{
    int64_t saturday = day - weekday_of(day) + SATURDAY;

    return (struct resolved_date){
        arena_printf(arena, "the weekend of %s", clock_format_day(arena, saturday)), "on",
        saturday + 1};
}

/* The month or the year that lies so many of them from a day's. */
static struct resolved_date month_or_year(struct arena *arena, int64_t day, int64_t count,
                                          bool is_year)
{
    time_t moment = (time_t)(day * SECONDS_PER_DAY);
    struct tm date;

    gmtime_r(&moment, &date);

    /* Day 0 of a month is the last of the month before, and timegm puts the fields in order. */
    struct tm end = {.tm_year = date.tm_year, .tm_mon = date.tm_mon + (int)count + 1};

    if (is_year)
        end = (struct tm){.tm_year = date.tm_year + (int)count + 1};

    int64_t last_day = clock_day(timegm(&end));
    const char *year = arena_printf(arena, "%d", end.tm_year + 1900);

    return (struct resolved_date){
        is_year ? year : arena_printf(arena, "%s %s", months[end.tm_mon], year), "in", last_day};
}

static int64_t days_to_named_day(const char *name)
{
    if (strstr(name, "after"))
        return 2;
    if (strstr(name, "before"))
        return -2;
    if (text_equal(name, "tomorrow"))
        return 1;
    return text_listed("yesterday\nlast night", name) ? -1 : 0;
}

/* "Next Tuesday" is that of next week. A bare "Tuesday" is the nearest, in the sentence's tense. */
static int64_t day_of_weekday(const struct date_phrase *phrase, int64_t weekday)
{
    const char *direction = phrase->groups[GROUP_DIRECTION];
    int64_t ahead = weekday - weekday_of(phrase->today);

    if (text_equal(direction, "next"))
        return phrase->today + ahead + WEEK;
    if (text_equal(direction, "last"))
        return phrase->today + ahead - (ahead >= 0 ? WEEK : 0);
    if (phrase->is_past)
        return phrase->today + ahead - (ahead > 0 ? WEEK : 0);
    return phrase->today + ahead + (ahead < 0 ? WEEK : 0);
}

static struct resolved_date resolve_period(struct arena *arena, const struct date_phrase *phrase)
{
    const char *period = phrase->groups[GROUP_PERIOD], *direction = phrase->groups[GROUP_DIRECTION];
    int64_t step = text_equal(direction, "next") - text_equal(direction, "last");

    for (int64_t weekday = 0; weekday < WEEK; weekday++)
        if (text_equal_nocase(period, weekdays[weekday]))
            return one_day(arena, day_of_weekday(phrase, weekday));
    if (!direction)
        return (struct resolved_date){0};
    if (text_equal(period, "week"))
        return week_of(arena, phrase->today + step * WEEK);
    if (text_equal(period, "weekend"))
        return weekend_of(arena, phrase->today + step * WEEK);
    return month_or_year(arena, phrase->today, step, text_equal(period, "year"));
}

/* "In three days", "2 weeks ago". */
static struct resolved_date resolve_count(struct arena *arena, const struct date_phrase *phrase)
{
    static const char *const numbers[] = {"a",   "one",   "two",   "three", "four", "five",
                                          "six", "seven", "eight", "nine",  "ten"};
    const char *number = phrase->groups[GROUP_COUNT], *unit = phrase->groups[GROUP_UNIT];
    bool is_ago = text_equal(phrase->groups[GROUP_AGO], "ago");
    int64_t count = 1;

    /* Otherwise it is a length of time: "for two days", "built in three weeks". */
    if (!phrase->groups[GROUP_AGO] &&
        (phrase->is_past || !text_equal(phrase->groups[GROUP_PREPOSITION], "in")))
        return (struct resolved_date){0};
    if (!text_to_integer(&count, number) && !text_equal(number, "a"))
        count = (int64_t)text_position(number, numbers, COUNT_OF(numbers));
    else if (text_equal(number, "a"))
        count = 1;
    if (is_ago)
        count = -count;
    if (text_equal(unit, "day"))
        return one_day(arena, phrase->today + count);
    if (text_equal(unit, "week"))
        return week_of(arena, phrase->today + count * WEEK);
    return month_or_year(arena, phrase->today, count, text_equal(unit, "year"));
}

static struct resolved_date resolve(struct arena *arena, const struct date_phrase *phrase)
{
    if (phrase->groups[GROUP_NAMED_DAY])
        return one_day(arena, phrase->today + days_to_named_day(phrase->groups[GROUP_NAMED_DAY]));
    if (phrase->groups[GROUP_PERIOD])
        return resolve_period(arena, phrase);
    return resolve_count(arena, phrase);
}

static void add_date(struct buffer *text, const struct date_phrase *phrase,
                     const struct resolved_date *date)
{
    const char *preposition = phrase->groups[GROUP_PREPOSITION], *part = phrase->groups[GROUP_PART];

    if (!preposition || text_listed("in\non", preposition))
        preposition = date->preposition;
    buffer_printf(text, "%s %s", preposition, date->words);
    if (part)
        buffer_printf(text, " %s %s", text_equal(part, "night") ? "at" : "in the", part);
}

void relative_dates_resolve(struct item *item, struct arena *arena, struct grammar *grammar,
                            int64_t today)
{
    struct span whole = span_of(item->text);
    bool is_plan = text_listed("desire\nintention", item->kind);
    struct date_phrase phrase = {
        .today = today, .is_past = !is_plan && grammar_matches(grammar, "PAST_TENSE", item->text)};
    /* "Backups run on Sunday" is about every week, and "builds in two days" about how long. */
    bool is_of_one_time =
        is_plan || phrase.is_past || grammar_matches(grammar, "ONE_OCCASION", item->text);
    struct buffer text = buffer_new(arena);
    struct regex_match match = {0};
    size_t done = 0;

    while (grammar_find(&match, grammar, "RELATIVE_DATE", whole, match.end)) {
        for (size_t i = 1; i < REGEX_GROUPS; i++)
            phrase.groups[i] =
                match.groups[i].data ? text_lower(arena, span_copy(arena, match.groups[i])) : NULL;

        bool is_explicit = phrase.groups[GROUP_NAMED_DAY] || phrase.groups[GROUP_DIRECTION] ||
                           phrase.groups[GROUP_AGO];
        struct resolved_date date = resolve(arena, &phrase);

        if (!date.words || !(is_explicit || is_of_one_time))
            continue;
        buffer_add_span(&text, span_slice(whole, done, match.start));
        add_date(&text, &phrase, &date);
        done = match.end;
        if (date.last_day > today && (date.last_day + 1) * SECONDS_PER_DAY > item->until)
            item->until = (date.last_day + 1) * SECONDS_PER_DAY;
    }
    if (!done)
        return;
    buffer_add_text(&text, item->text + done);
    item->text = phrase_sentence(arena, text.data);
}
