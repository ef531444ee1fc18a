#include "conflict/quantity.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double ROUGHLY = 0.15, ROUNDING = 1e-9;

enum { LAST_ORDINAL = 1000 };

struct quantity_reader {
    struct arena *arena;
    const struct tokens *tokens;
    size_t at;
};

static const struct token *peek(const struct quantity_reader *reader, int offset)
{
    return token_at(reader->tokens, reader->at + (size_t)offset);
}

static bool accept(struct quantity_reader *reader, const char *choices)
{
    bool found = token_is(peek(reader, 0), choices);

    reader->at += found;
    return found;
}

/* Counts from 1; 0 if the token is none of them. */
static int position_in(const struct token *token, const char *const *choices, size_t count)
{
    for (size_t i = 0; token->kind == TOKEN_WORD && i < count; i++)
        if (token->text[0] == choices[i][0] && token_is(token, choices[i]))
            return (int)i + 1;
    return 0;
}

static int month_of(const struct token *token)
{
    static const char *const months[] = {"january jan", "february feb", "march mar",
                                         "april apr",   "may",          "june jun",
                                         "july jul",    "august aug",   "september sep sept",
                                         "october oct", "november nov", "december dec"};

    /* "may" and "march" are also verbs. */
    return token->capital || !token_is(token, "may march mar")
               ? position_in(token, months, COUNT_OF(months))
               : 0;
}

/* A whole number within limits, with or without "st", "nd", "rd" or "th"; else 0. */
static int integer_of(const struct token *token, int least, int most)
{
    char *end;
    long value = is_digit(token->text[0]) ? strtol(token->text, &end, 10) : 0;

    if (value < least || value > most)
        return 0;
    return !*end || token_is(&(struct token){.text = end}, "st nd rd th") ? (int)value : 0;
}

static int year_of(const struct token *token)
{
    return integer_of(token, 1900, 2100);
}

static bool read_numeric_date(struct quantity *out, struct quantity_reader *reader)
{
    const char *text = peek(reader, 0)->text;

    if (strspn(text, "0123456789-/") < 7 || (!strchr(text, '-') && !strchr(text, '/')))
        return false;

    bool whole = strlen(text) > 7;
    const char *date = clock_format_day(
        reader->arena, clock_parse_day(whole ? text : arena_printf(reader->arena, "%s-01", text)));

    if (!date)
        return false;
    out->year = (int)strtol(date, NULL, 10);
    out->month = (int)strtol(date + 5, NULL, 10);
    out->day = whole ? (int)strtol(date + 8, NULL, 10) : 0;
    reader->at++;
    return true;
}

static bool read_date(struct quantity *out, struct quantity_reader *reader)
{
    out->kind = QUANTITY_DATE;
    if (read_numeric_date(out, reader))
        return true;
    if (year_of(peek(reader, 0)) && token_is(peek(reader, -1), "in since until before after") &&
        !lexicon_unit(peek(reader, 1)->text)) {
        out->year = year_of(peek(reader, 0));
        reader->at++;
        return true;
    }
    if ((out->day = integer_of(peek(reader, 0), 1, 31))) {
        reader->at++;
        accept(reader, "of");
    } else {
        accept(reader, "early mid late");
    }
    if (!(out->month = month_of(peek(reader, 0))) ||
        (reader->at == 0 && token_is(peek(reader, 0), "may") && !is_digit(*peek(reader, 1)->text)))
        return false;
    reader->at++;
    if (!out->day && (out->day = integer_of(peek(reader, 0), 1, 31)))
        reader->at++;
    if (token_is(peek(reader, 0), ", of") && year_of(peek(reader, 1)))
        reader->at++;
    if ((out->year = year_of(peek(reader, 0))))
        reader->at++;
    return true;
}

static bool read_weekday(struct quantity *out, struct quantity_reader *reader)
{
    static const char *const days[] = {
        "monday mondays", "tuesday tuesdays",   "wednesday wednesdays", "thursday thursdays",
        "friday fridays", "saturday saturdays", "sunday sundays"};

    out->kind = QUANTITY_WEEKDAY;
    out->least = out->most = position_in(peek(reader, 0), days, COUNT_OF(days));
    reader->at++;
    return out->least > 0;
}

static bool read_quarter(struct quantity *out, struct quantity_reader *reader)
{
    const struct token *token = peek(reader, 0);

    if (!token_is(token, "q1 q2 q3 q4"))
        return false;
    *out = (struct quantity){.kind = QUANTITY_DATE, .dimension = "quarter"};
    out->month = token->text[1] - '0';
    out->year = year_of(peek(reader, 1));
    reader->at += out->year ? 2 : 1;
    return true;
}

/* 18:00, 6 pm, 6:30pm; as minutes since midnight. */
static bool read_time(struct quantity *out, struct quantity_reader *reader)
{
    const char *text = peek(reader, 0)->text;
    char *end;

    if (!is_digit(text[0]))
        return false;

    long hour = strtol(text, &end, 10), minute = 0;
    bool has_minutes = end[0] == ':' && strspn(end + 1, "0123456789") == 2;

    if (has_minutes)
        minute = strtol(end + 1, &end, 10);
    reader->at++;

    struct token half = *end ? (struct token){.text = end} : *peek(reader, 0);
    bool has_half = token_is(&half, "am pm a.m p.m");

    if (hour > 24 || minute > 59 || (!has_half && (*end || !has_minutes)))
        return false;
    reader->at += has_half && !*end;
    if (has_half)
        hour = hour % 12 + (half.text[0] == 'p' ? 12 : 0);
    out->kind = QUANTITY_TIME;
    out->least = out->most = (double)(hour % 24 * 60 + minute);
    /* "6:30" may be in the evening; "06:30" is not. */
    if (!has_half && hour < 12 && text[0] != '0')
        out->most += 12 * 60;
    return true;
}

static bool names_what_follows(const struct quantity_reader *reader)
{
    const struct token *before = peek(reader, -1), *after = peek(reader, 1);

    if (before->kind == TOKEN_MARK || before->grammar || lexicon_unit(after->text))
        return false;

    uint64_t classes = before->meaning.classes;
    bool counts = after->kind == TOKEN_WORD && !after->grammar && text_ends_with(after->text, "s");

    /* "Max 100 characters" */
    if ((classes & WORD(PLAIN)) && !(classes & WORD(LABEL)) && after->kind == TOKEN_WORD)
        return false;
    if (classes & WORD(LABEL))
        return !(counts && (classes & WORD(VERB)));
    if (reader->at == 1)
        return !(classes & WORD(VERB));
    return !counts && (before->capital || before->kind != TOKEN_WORD || (classes & WORD(SET)));
}

static bool read_label(struct quantity *out, struct quantity_reader *reader)
{
    static const char *const ordinals[] = {"first", "second",  "third",  "fourth", "fifth",
                                           "sixth", "seventh", "eighth", "ninth",  "tenth"};
    const struct token *token = peek(reader, 0);
    int ordinal = position_in(token, ordinals, COUNT_OF(ordinals));

    if (!ordinal && !is_digit(token->text[strlen(token->text) - 1]))
        ordinal = integer_of(token, 1, LAST_ORDINAL - 1);
    if (token_is(token, "last") && token_is(peek(reader, -1), "the"))
        ordinal = LAST_ORDINAL;
    if (token_is(token, "second") && token_is(peek(reader, -1), "per a every"))
        return false;

    bool marked = token->text[0] == 'v' || token->text[0] == '#';
    const char *digits = token->text + marked;
    size_t length = strspn(digits, "0123456789.");

    if (ordinal) {
        out->label = arena_printf(reader->arena, "%d", ordinal);
    } else if (is_digit(digits[0]) && (!digits[length] || text_equal(digits + length - 1, ".x"))) {
        out->label = arena_strndup(reader->arena, digits, length - (digits[length] != '\0'));
        if (!marked && strchr(digits, '.') == strrchr(digits, '.') && !digits[length] &&
            !names_what_follows(reader))
            return false;
    } else {
        return false;
    }
    out->kind = QUANTITY_LABEL;
    reader->at++;
    if (accept(reader, "+ orabove"))
        out->bound = BOUND_LOWER;
    return true;
}

static bool read_numeral(double *out, struct quantity_reader *reader)
{
    static const char *const small[] = {"zero",    "one",     "two",       "three",    "four",
                                        "five",    "six",     "seven",     "eight",    "nine",
                                        "ten",     "eleven",  "twelve",    "thirteen", "fourteen",
                                        "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"};
    static const char *const tens[] = {"twenty", "thirty",  "forty",  "fifty",
                                       "sixty",  "seventy", "eighty", "ninety"};
    int ten = position_in(peek(reader, 0), tens, COUNT_OF(tens));

    reader->at += ten > 0;

    int unit = position_in(peek(reader, 0), small, COUNT_OF(small));

    reader->at += unit > 0;
    *out = (ten ? 10 * (ten + 1) : 0) + (unit ? unit - 1 : 0);
    return ten || unit;
}

/* Returns what follows the digits. */
static const char *parse_digits(double *out, const char *text)
{
    double divisor = 0;

    for (*out = 0; is_digit(*text) || (*text && strchr(",_.", *text) && is_digit(text[1]));
         text++) {
        if (*text == '.' && divisor > 0)
            break;
        if (*text == '.') {
            divisor = 1;
        } else if (is_digit(*text)) {
            *out = *out * 10 + (*text - '0');
            divisor *= 10;
        }
    }
    *out /= fmax(divisor, 1);
    if (text[0] == 'e' && is_digit(text[1 + (text[1] == '-')]))
        *out *= pow(10, (double)strtol(text + 1, (char **)&text, 10));
    return text;
}

static void apply_unit(struct quantity *quantity, const struct unit *unit)
{
    quantity->least *= unit->least;
    quantity->most *= unit->most;
    if (!text_equal(unit->dimension, "scale")) {
        quantity->kind = QUANTITY_MEASURE;
        quantity->dimension = unit->dimension;
    }
}

/* 1,200 or -5 or 3-5, with any unit that is written against it: 60s, 30-day. */
static bool read_digits(struct quantity *out, struct quantity_reader *reader)
{
    const char *text = peek(reader, 0)->text;
    bool negative = text[0] == '-';

    if (!is_digit(text[negative]))
        return false;
    text = parse_digits(&out->least, text + negative);
    out->most = out->least = negative ? -out->least : out->least;
    if (text[0] == '-' && is_digit(text[1]))
        text = parse_digits(&out->most, text + 1);
    /* A lone m is millions as a capital, and else minutes. */
    if (text_equal(text, "m"))
        text = peek(reader, 0)->capital ? "million" : "min";

    const struct unit *unit = lexicon_unit(text + (text[0] == '-'));

    if ((*text && !unit) || out->most < out->least || !isfinite(out->most))
        return false;
    if (unit)
        apply_unit(out, unit);
    reader->at++;
    return true;
}

static bool is_duration(const struct unit *unit)
{
    return unit && text_equal(unit->dimension, "duration");
}

static bool read_number(struct quantity *out, struct quantity_reader *reader)
{
    const struct unit *next = lexicon_unit(peek(reader, 1)->text);

    if (read_digits(out, reader))
        return true;
    /* "lasts an hour", but not "100 calls an hour" */
    if (next && token_is(peek(reader, 0), "a an") &&
        (!is_duration(next) || peek(reader, -1)->grammar || peek(reader, -1)->kind == TOKEN_MARK ||
         token_is(peek(reader, -1), "take takes took last lasts lasted wait waits"))) {
        reader->at++;
        out->least = out->most = 1;
        return true;
    }
    if (!read_numeral(&out->least, reader))
        return false;
    out->most = out->least;
    return true;
}

static void read_bound(struct quantity *out, bool *rough, struct quantity_reader *reader)
{
    if (accept(reader, ">= > ≥ over above"))
        out->bound = BOUND_LOWER;
    else if (accept(reader, "<= < ≤ under below within"))
        out->bound = BOUND_UPPER;
    *rough = accept(reader, "~ about around");
}

static void read_range_end(struct quantity *out, struct quantity_reader *reader, bool between)
{
    struct quantity_reader ahead = *reader;
    struct quantity end = {0};

    if (out->kind == QUANTITY_COUNT && accept(&ahead, between ? "and" : "– or") &&
        read_number(&end, &ahead) && end.kind == QUANTITY_COUNT && end.most > out->most) {
        out->most = end.most;
        *reader = ahead;
    }
}

static bool read_amount(struct quantity *out, struct quantity_reader *reader)
{
    const struct unit *unit = lexicon_unit(peek(reader, 0)->text), *currency = NULL;
    bool rough, every = accept(reader, "every each"), between = accept(reader, "between");

    read_bound(out, &rough, reader);
    if (token_is(peek(reader, 0), "$ € £")) {
        currency = lexicon_unit(peek(reader, 0)->text);
        reader->at++;
    }
    if ((unit && text_equal(unit->dimension, "period")) ||
        (every && is_duration(lexicon_unit(peek(reader, 0)->text))))
        out->least = out->most = 1;
    else if (!read_number(out, reader))
        return false;
    read_range_end(out, reader, between);
    while (out->kind == QUANTITY_COUNT && (unit = lexicon_unit(peek(reader, 0)->text))) {
        apply_unit(out, unit);
        reader->at++;
    }
    if (currency)
        apply_unit(out, currency);
    if (every && text_equal(out->dimension, "duration"))
        out->dimension = "period";
    if (accept(reader, "+ orabove"))
        out->bound = BOUND_LOWER;
    out->least -= rough ? fabs(out->least) * ROUGHLY : 0;
    out->most += rough ? fabs(out->most) * ROUGHLY : 0;
    return true;
}

size_t quantity_read(struct quantity *out, struct arena *arena, const struct tokens *tokens,
                     size_t at)
{
    static bool (*const readers[])(struct quantity *, struct quantity_reader *) = {
        read_date, read_quarter, read_weekday, read_time, read_label, read_amount};

    for (size_t i = 0; i < COUNT_OF(readers) && *token_at(tokens, at)->text; i++) {
        struct quantity_reader reader = {arena, tokens, at};

        *out = (struct quantity){0};
        if (readers[i](out, &reader))
            return reader.at - at;
    }
    return 0;
}

static enum agreement compare_dates(const struct quantity *a, const struct quantity *b)
{
    const int parts[][2] = {{a->year, b->year}, {a->month, b->month}, {a->day, b->day}};
    enum agreement agreement = QUANTITIES_EQUAL;

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i][0] != parts[i][1] && parts[i][0] && parts[i][1])
            return QUANTITIES_DIFFER;
        if (parts[i][0] != parts[i][1])
            agreement = QUANTITIES_OVERLAP;
    }
    return agreement;
}

/* Part by part, so that 3 holds 3.12 but 3.1 does not. */
static enum agreement compare_labels(const struct quantity *a, const struct quantity *b)
{
    char *left = (char *)a->label, *right = (char *)b->label;

    while (*left && *right) {
        unsigned long long x = strtoull(left, &left, 10), y = strtoull(right, &right, 10);
        int order = COMPARE(x, y);

        if (order && a->bound != b->bound && (order < 0 ? a : b)->bound == BOUND_LOWER)
            return QUANTITIES_OVERLAP;
        if (order)
            return QUANTITIES_DIFFER;
        left += *left != '\0';
        right += *right != '\0';
    }
    return *left || *right || a->bound != b->bound ? QUANTITIES_OVERLAP : QUANTITIES_EQUAL;
}

static enum agreement compare_times(const struct quantity *a, const struct quantity *b)
{
    bool same =
        a->least == b->least || a->least == b->most || a->most == b->least || a->most == b->most;

    return same ? QUANTITIES_EQUAL : QUANTITIES_DIFFER;
}

static bool lies_below(const struct quantity *a, const struct quantity *b)
{
    return a->most + fabs(a->most) * ROUNDING < b->least;
}

static enum agreement compare_amounts(const struct quantity *a, const struct quantity *b)
{
    if (!lies_below(a, b) && !lies_below(b, a))
        return a->bound == b->bound && a->most - a->least <= fabs(a->most) * ROUGHLY &&
                       b->most - b->least <= fabs(b->most) * ROUGHLY
                   ? QUANTITIES_EQUAL
                   : QUANTITIES_OVERLAP;

    const struct quantity *low = lies_below(a, b) ? a : b, *high = low == a ? b : a;

    /* "Up to 10" and "up to 20" each state the limit. */
    if (a->bound == b->bound)
        return QUANTITIES_DIFFER;
    return low->bound == BOUND_LOWER || high->bound == BOUND_UPPER ? QUANTITIES_OVERLAP
                                                                   : QUANTITIES_DIFFER;
}

enum agreement quantity_compare(const struct quantity *a, const struct quantity *b)
{
    if (a->kind == QUANTITY_COUNT && b->kind == QUANTITY_LABEL)
        return quantity_compare(b, a);
    /* "port 8443" and "the port is 8443" */
    if (a->kind == QUANTITY_LABEL && b->kind == QUANTITY_COUNT) {
        struct quantity count = {.bound = a->bound};

        if (*parse_digits(&count.least, a->label))
            return QUANTITIES_UNLIKE;
        count.most = count.least;
        if (floor(count.least) == b->least && count.least != b->least)
            return QUANTITIES_OVERLAP;
        return compare_amounts(&count, b);
    }
    if (a->kind != b->kind || !text_equal(a->dimension, b->dimension))
        return QUANTITIES_UNLIKE;
    if (a->kind == QUANTITY_DATE)
        return compare_dates(a, b);
    if (a->kind == QUANTITY_LABEL)
        return compare_labels(a, b);
    return a->kind == QUANTITY_TIME ? compare_times(a, b) : compare_amounts(a, b);
}

bool quantity_is_temporal(const struct quantity *quantity)
{
    return quantity->kind == QUANTITY_DATE || quantity->kind == QUANTITY_WEEKDAY ||
           quantity->kind == QUANTITY_TIME;
}
