#include "vault/dates.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"

#include <string.h>

enum { KEY_DIGITS = 16, DAY_LENGTH = sizeof "2026-07-01" - 1 };

/* Seconds since 1970 have ten digits, and Dendron's milliseconds thirteen. */
enum { SECONDS_DIGITS = 10, MILLISECONDS_DIGITS = 13 };

static const char modified_keys[] =
    "modified\nupdated\ndate_modified\ndate_updated\nlast_modified\n"
    "last_updated\nlastmod\nmodified_at\nupdated_at\n";

static int64_t day_of_value(struct arena *arena, struct span value)
{
    while (value.length && strchr(" \t\"'[", *value.data))
        value = span_slice(value, 1, value.length);

    const char *written = span_copy(arena, value);
    const char *text =
        span_copy(arena, span_trim((struct span){written, strcspn(written, "\"']#")}));
    size_t length = strlen(text);
    int64_t number;

    if (length >= SECONDS_DIGITS && text_to_integer(&number, text))
        return clock_day(length == MILLISECONDS_DIGITS ? number / 1000 : number);
    return clock_parse_day(text);
}

/* Line by line, since a header that is not valid YAML still says when the note was written. */
static int64_t day_in_header(struct arena *arena, struct span header)
{
    struct span line;

    while (span_next_line(&line, &header)) {
        const char *colon = memchr(line.data, ':', line.length);
        size_t key_length = colon ? (size_t)(colon - line.data) : 0;

        if (!memmem(line.data, key_length, "od", 2) && !memmem(line.data, key_length, "pdated", 6))
            continue;

        char *key = text_lower(arena, span_copy(arena, span_trim(span_slice(line, 0, key_length))));

        for (char *gap; (gap = strpbrk(key, " -"));)
            *gap = '_';
        if (!text_listed(modified_keys, key))
            continue;

        int64_t day = day_of_value(arena, span_slice(line, key_length + 1, line.length));

        if (day != NO_DAY)
            return day;
    }
    return NO_DAY;
}

/* 2026-07-01, 2026_07_01, 2026.07.01 or 20260701, anywhere in the name. */
static int64_t day_in_name(struct arena *arena, const char *name)
{
    for (const char *at = name; *at; at++) {
        if ((at > name && is_digit(at[-1])) ||
            (!text_starts_with(at, "20") && !text_starts_with(at, "19")))
            continue;

        size_t digits = strspn(at, "0123456789");
        bool is_spaced = digits == 4 && strlen(at) >= DAY_LENGTH && strchr("-_.", at[4]) &&
                         at[7] == at[4] && !is_digit(at[DAY_LENGTH]);
        int64_t day = NO_DAY;

        if (is_spaced)
            day = clock_parse_day(arena_printf(arena, "%.4s-%.2s-%.2s", at, at + 5, at + 8));
        else if (digits == 8 || digits == 12 || digits == 14)
            day = clock_parse_day(arena_printf(arena, "%.4s-%.2s-%.2s", at, at + 4, at + 6));
        if (day != NO_DAY)
            return day;
    }
    return NO_DAY;
}

static int64_t own_day(struct arena *arena, const char *path, const struct note *note)
{
    int64_t day = day_in_header(arena, span_slice(note->text, 0, note->body_start));

    return day != NO_DAY ? day : day_in_name(arena, path_name(path));
}

/* The same whatever line ends a checkout gives the file. It tells nothing of the note's name. */
static const char *key_of(struct arena *arena, const struct note *note)
{
    struct buffer lines = buffer_new(arena);
    struct span line;

    for (struct span rest = note->text; span_next_line(&line, &rest);) {
        buffer_add_span(&lines, line);
        buffer_add_char(&lines, '\n');
    }
    return hash_hex(arena, buffer_span(&lines), KEY_DIGITS);
}

/* Maps each adopted note's key to its day, as text. If a key is listed twice, the first line
 * counts. */
static const struct map *adopted_days(struct vault *vault)
{
    struct span text, line;

    if (vault->adopted)
        return vault->adopted;
    vault->adopted = arena_alloc(vault->arena, sizeof *vault->adopted);
    if (error_failed(vault_read(&text, vault->arena, vault, VAULT_ADOPTED)) || !text.data)
        return vault->adopted;
    while (span_next_line(&line, &text)) {
        if (line.length != DAY_LENGTH + 1 + KEY_DIGITS)
            continue;

        const char *key = span_copy(vault->arena, span_slice(line, DAY_LENGTH + 1, line.length));

        if (!map_get(vault->adopted, key))
            map_put(vault->adopted, vault->arena, key,
                    span_copy(vault->arena, span_slice(line, 0, DAY_LENGTH)));
    }
    return vault->adopted;
}

int64_t note_first_date(struct vault *vault, const char *path, const struct note *note,
                        int64_t seen)
{
    struct arena *scratch = arena_new();
    int64_t day = own_day(scratch, path, note);

    if ((day == NO_DAY || day > clock_day(seen)) && adopted_days(vault)->count)
        day = clock_parse_day(map_get(adopted_days(vault), key_of(scratch, note)));
    arena_free(scratch);
    if (day == NO_DAY || day >= clock_day(seen))
        return seen;
    return day * SECONDS_PER_DAY;
}

const char *note_adoption_line(struct arena *arena, const char *path, const struct note *note,
                               int64_t modified)
{
    int64_t day = own_day(arena, path, note);

    if (day != NO_DAY && day <= clock_day(modified))
        return NULL;
    return arena_printf(arena, "%s %s", clock_format_day(arena, clock_day(modified)),
                        key_of(arena, note));
}
