#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xfffd, SLUG_BYTES = 48, LONGEST_COMPARED = 64 };

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_equal_nocase(const char *a, const char *b)
{
    return a && b ? strcasecmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    return text && strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

size_t text_position(const char *text, const char *const *names, size_t count)
{
    size_t at = 0;

    while (at < count && !text_equal(names[at], text))
        at++;
    return at;
}

bool text_listed(const char *list, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == '\n') && (at[length] == '\n' || !at[length]))
            return true;
    return false;
}

int32_t text_next_code_point(struct span *rest)
{
    int32_t code_point = (unsigned char)rest->data[0];
    utf8proc_ssize_t length = 1;

    if (code_point >= 0x80)
        length = utf8proc_iterate((const uint8_t *)rest->data, (utf8proc_ssize_t)rest->length,
                                  &code_point);
    *rest = span_slice(*rest, length > 0 ? (size_t)length : 1, rest->length);
    return length > 0 ? code_point : REPLACEMENT_CHARACTER;
}

void buffer_add_code_point(struct buffer *buffer, int32_t code_point)
{
    uint8_t bytes[4];

    buffer_add(buffer, (const char *)bytes, (size_t)utf8proc_encode_char(code_point, bytes));
}

bool code_point_is_word(int32_t code_point)
{
    if (code_point < 0x80)
        return is_alphanumeric((char)code_point);

    utf8proc_category_t category = utf8proc_category(code_point);

    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

bool code_point_is_cjk(int32_t code_point)
{
    static const int32_t ranges[][2] = {{0x0e01, 0x0eff}, {0x3040, 0x30ff}, {0x3400, 0x9fff},
                                        {0xac00, 0xd7af}, {0xf900, 0xfaff}, {0x20000, 0x323af}};

    for (size_t i = 0; i < COUNT_OF(ranges) && code_point >= ranges[i][0]; i++)
        if (code_point <= ranges[i][1])
            return true;
    return false;
}

size_t text_ascii_length(struct span text)
{
    size_t at = 0;

    for (uint64_t eight; at + sizeof eight <= text.length; at += sizeof eight) {
        memcpy(&eight, text.data + at, sizeof eight);
        if (eight & 0x8080808080808080U)
            break;
    }
    while (at < text.length && !(text.data[at] & 0x80))
        at++;
    return at;
}

bool text_is_utf8(struct span text)
{
    while ((text = span_slice(text, text_ascii_length(text), text.length)).length) {
        size_t before = text.length;

        if (text_next_code_point(&text) == REPLACEMENT_CHARACTER && before - text.length == 1)
            return false;
    }
    return true;
}

char *text_valid(struct arena *arena, struct span text)
{
    if (!text.length || (text_is_utf8(text) && !memchr(text.data, 0, text.length)))
        return span_copy(arena, text);

    struct buffer valid = buffer_new(arena);

    while (text.length) {
        int32_t code_point = text_next_code_point(&text);

        buffer_add_code_point(&valid, code_point ? code_point : REPLACEMENT_CHARACTER);
    }
    return valid.data;
}

char *text_fold(struct arena *arena, struct span text)
{
    char *folded = text_valid(arena, span_trim(text));
    char *end = folded;

    for (const char *at = folded; *at; at++) {
        if (!is_space(*at))
            *end++ = *at;
        else if (!is_space(at[1]))
            *end++ = ' ';
    }
    *end = '\0';
    return folded;
}

char *text_lower(struct arena *arena, const char *text)
{
    struct buffer lower = buffer_new(arena);

    for (struct span rest = span_of(text); rest.length;)
        buffer_add_code_point(&lower, utf8proc_tolower(text_next_code_point(&rest)));
    return lower.data;
}

char *text_plain_name(struct arena *arena, const char *text)
{
    return text_lower(arena, text_fold(arena, span_of(text)));
}

static bool is_no_break_space(int32_t code_point)
{
    return code_point == 0xa0 || code_point == 0x202f;
}

bool text_is_composed(const char *text)
{
    struct span rest = span_of(text);

    for (;;) {
        rest = span_slice(rest, text_ascii_length(rest), rest.length);
        if (!rest.length)
            return true;

        int32_t code_point = text_next_code_point(&rest);
        bool is_hangul_part = code_point >= 0x1100 && code_point <= 0x11ff;

        if (is_no_break_space(code_point) || is_hangul_part ||
            utf8proc_get_property(code_point)->combining_class)
            return false;
    }
}

const char *text_composed(struct arena *arena, const char *text)
{
    if (text_is_composed(text))
        return text;

    struct buffer spaced = buffer_new(arena);

    for (struct span rest = span_of(text); rest.length;) {
        int32_t code_point = text_next_code_point(&rest);

        buffer_add_code_point(&spaced, is_no_break_space(code_point) ? ' ' : code_point);
    }

    char *composed = memory_or_abort(utf8proc_NFC((const uint8_t *)spaced.data));

    arena_defer(arena, free, composed);
    return composed;
}

char *text_shorten(struct arena *arena, const char *text, size_t limit)
{
    struct span rest = span_of(text);
    size_t kept = 0;

    for (size_t count = 0; rest.length; count++) {
        if (count == limit)
            return arena_printf(arena, "%.*s…", (int)kept, text);
        kept = (size_t)(rest.data - text);
        text_next_code_point(&rest);
    }
    return arena_strdup(arena, text);
}

static bool steers_terminal(int32_t code_point)
{
    return (code_point < 0x20 && code_point != '\t') || (code_point >= 0x7f && code_point < 0xa0) ||
           (code_point >= 0x2028 && code_point <= 0x202e) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

char *text_printable(struct arena *arena, const char *text, bool keep_newlines)
{
    struct buffer safe = buffer_new(arena);

    for (struct span rest = span_of(text); rest.length;) {
        int32_t code_point = text_next_code_point(&rest);

        if (keep_newlines && code_point == '\r' && span_starts_with(rest, "\n"))
            continue;
        if (!steers_terminal(code_point) || (keep_newlines && code_point == '\n'))
            buffer_add_code_point(&safe, code_point);
        else
            buffer_printf(&safe, code_point < 0x100 ? "\\x%02x" : "\\u%04x", (unsigned)code_point);
    }
    return safe.data;
}

char *text_excerpt(struct arena *arena, const char *text, size_t limit)
{
    return text_shorten(arena, text_fold(arena, span_of(text)), limit);
}

char *text_one_line(struct arena *arena, const char *text, size_t limit)
{
    return text_shorten(arena, text_printable(arena, text_fold(arena, span_of(text)), false),
                        limit);
}

char *text_shell_word(struct arena *arena, const char *text)
{
    const char *quote = !*text || strpbrk(text, " \t\n\"'\\$`|&;<>(){}[]*?#~!") ? "'" : "";
    struct buffer word = buffer_new(arena);

    buffer_add_text(&word, quote);
    for (const char *at = text; *at; at++)
        buffer_add_span(&word, *at == '\'' ? span_of("'\\''") : (struct span){at, 1});
    buffer_add_text(&word, quote);
    return word.data;
}

static char *slug_within(struct arena *arena, const char *text, size_t limit)
{
    struct buffer slug = buffer_new(arena);
    size_t last_break = 0;
    bool between_words = false;

    for (struct span rest = span_of(text); rest.length;) {
        int32_t code_point = text_next_code_point(&rest);

        if (!code_point_is_word(code_point)) {
            between_words = slug.length > 0;
            continue;
        }
        if (between_words) {
            last_break = slug.length;
            buffer_add_char(&slug, '-');
        }
        between_words = false;
        if (slug.length >= limit) {
            buffer_truncate(&slug, last_break > limit / 2 ? last_break : slug.length);
            break;
        }
        buffer_add_code_point(&slug, utf8proc_tolower(code_point));
    }
    return slug.data;
}

char *text_slug(struct arena *arena, const char *text)
{
    return slug_within(arena, text, SLUG_BYTES);
}

char *text_slug_whole(struct arena *arena, const char *text)
{
    return slug_within(arena, text, SIZE_MAX);
}

char *text_count(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t text_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i && j)
                cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                     cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

bool text_to_integer(int64_t *out, const char *text)
{
    char *end;

    if (!text || !*text)
        return false;
    errno = 0;

    int64_t value = strtoll(text, &end, 10);

    if (errno || *end)
        return false;
    *out = value;
    return true;
}

bool text_to_number(double *out, const char *text)
{
    char *end;

    if (!text || !*text)
        return false;

    double value = strtod(text, &end);

    if (*end || !isfinite(value))
        return false;
    *out = value;
    return true;
}

bool text_to_boolean(bool *out, const char *text)
{
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (text_equal_nocase(text, spellings[i])) {
            *out = i % 2;
            return true;
        }
    }
    return false;
}

struct strings text_split(struct arena *arena, const char *text, char separator)
{
    struct strings parts = {0};

    while (text && *text) {
        size_t length = strcspn(text, (char[]){separator, '\0'});

        if (length)
            ARRAY_PUSH(arena, &parts, arena_strndup(arena, text, length));
        text += length + (text[length] != '\0');
    }
    return parts;
}

char *strings_join(struct arena *arena, const struct strings *strings, const char *separator)
{
    size_t size = 1;

    ARRAY_EACH (text, strings)
        size += span_of(*text).length + strlen(separator);

    struct buffer joined = {arena, arena_alloc(arena, size), 0, size};

    ARRAY_EACH (text, strings) {
        buffer_add_text(&joined, text == strings->items ? "" : separator);
        buffer_add_text(&joined, *text);
    }
    return joined.data;
}

bool strings_contain(const struct strings *strings, const char *text)
{
    ARRAY_EACH (item, strings)
        if (text_equal(*item, text))
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_unique(struct strings *strings)
{
    size_t kept = 0;

    ARRAY_SORT(strings, compare_strings);
    for (size_t i = 0; i < strings->count; i++)
        if (!kept || !text_equal(strings->items[kept - 1], strings->items[i]))
            strings->items[kept++] = strings->items[i];
    strings->count = kept;
}
