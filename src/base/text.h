/* UTF-8 strings. Nothing here depends on the locale. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}
static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}
static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}
static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}
static inline bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c);
}
static inline bool is_name_byte(char c)
{
    return is_alphanumeric(c) || c == '_';
}
static inline bool is_punctuation(char c)
{
    return c > ' ' && c < 0x7f && !is_alphanumeric(c);
}

struct strings {
    ARRAY_OF(const char *);
};

/* The comparisons accept NULL, which equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_equal_nocase(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Where `text` stands among `count` names, or `count` if it is none of them. */
size_t text_position(const char *text, const char *const *names, size_t count);
/* Whether `word` is a line of `list`, a data file with one entry on each line. */
bool text_listed(const char *list, const char *word);
static inline const char *text_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

/* Takes the next code point off a span that is not empty. A bad byte gives U+FFFD. */
int32_t text_next_code_point(struct span *rest);
void buffer_add_code_point(struct buffer *buffer, int32_t code_point);
bool code_point_is_word(int32_t code_point);
/* Scripts written without spaces between words. */
bool code_point_is_cjk(int32_t code_point);

/* How many bytes at the start are ASCII. */
size_t text_ascii_length(struct span text);
bool text_is_utf8(struct span text);
/* A copy with each bad byte and NUL replaced by U+FFFD. */
char *text_valid(struct arena *arena, struct span text);
/* Valid, trimmed, and with each run of white space as one space. */
char *text_fold(struct arena *arena, struct span text);
char *text_lower(struct arena *arena, const char *text);
/* Folded and in lower case: the form in which names that people type are compared. */
char *text_plain_name(struct arena *arena, const char *text);
/* With accents composed (NFC), and no-break spaces as plain ones, so that text which looks the same
 * is the same. Returns `text` itself if it has neither. */
const char *text_composed(struct arena *arena, const char *text);
/* Whether text_composed would return `text` itself. */
bool text_is_composed(const char *text);
/* At most `limit` characters, ending in an ellipsis if any were cut. */
char *text_shorten(struct arena *arena, const char *text, size_t limit);
/* Safe for a terminal: control and direction characters become escapes; newlines only if kept. */
char *text_printable(struct arena *arena, const char *text, bool keep_newlines);
/* Folded and shortened. */
char *text_excerpt(struct arena *arena, const char *text, size_t limit);
/* The same, and printable: for a commit's subject or a line of a prompt. */
char *text_one_line(struct arena *arena, const char *text, size_t limit);
/* As one word for a POSIX shell, in quotes only if it needs them. */
char *text_shell_word(struct arena *arena, const char *text);
/* Lower-case words joined by dashes, short enough for a file name. May be empty. */
char *text_slug(struct arena *arena, const char *text);
/* The same, however long. */
char *text_slug_whole(struct arena *arena, const char *text);
/* "1 note", "2 notes". */
char *text_count(struct arena *arena, size_t count, const char *noun);
/* Insertions, deletions, changes and swaps of bytes that turn `a` into `b`. */
size_t text_distance(const char *a, const char *b);

/* Each reads the whole string, or returns false. */
bool text_to_integer(int64_t *out, const char *text);
bool text_to_number(double *out, const char *text);
/* true, yes, on, 1 and their opposites, in any case. */
bool text_to_boolean(bool *out, const char *text);

/* Empty parts are dropped. */
struct strings text_split(struct arena *arena, const char *text, char separator);
char *strings_join(struct arena *arena, const struct strings *strings, const char *separator);
bool strings_contain(const struct strings *strings, const char *text);
/* In byte order, without repeats. */
void strings_sort_unique(struct strings *strings);
