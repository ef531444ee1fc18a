#include "check/pattern.h"

#include "check/terms.h"
#include "note/splice.h"

enum { MOST_MATCHES = 1000, DEEPEST_GROUP = 32, SHORTEST_RELAXED = 3 };

/* The length of the escape, class, counted repeat, group opening or single byte at `at`. */
static size_t piece_length(const char *at)
{
    const char *end = at + 1;

    if (*at == '\\' && at[1] && at[2] == '{' && strchr("pPx", at[1]))
        return strcspn(at, "}") + (strchr(at, '}') != NULL);
    if (*at == '\\')
        return at[1] ? 2 : 1;
    if (*at == '{' && is_digit(at[1]))
        return strcspn(at, "}") + (strchr(at, '}') != NULL);
    if (*at == '(' && at[1] == '?') {
        end += 1 + strspn(at + 2, "imsxUP-<");
        if (end[-1] == '<' && is_letter(*end) && strchr(end, '>'))
            end = strchr(end, '>');
        return (size_t)(end - at) + (*end && strchr(":=!>|", *end));
    }
    if (*at != '[')
        return 1;
    end += *end == '^';
    for (end += *end == ']'; *end && *end != ']'; end++)
        end += *end == '\\' && end[1];
    return (size_t)(end - at) + (*end != '\0');
}

const char *pattern_fixed_text(struct arena *arena, const char *pattern, bool keeps_choices)
{
    struct buffer fixed = buffer_new(arena);
    struct {
        size_t start;
        bool is_void; /* it has alternatives, or must not match */
    } groups[DEEPEST_GROUP] = {0};
    size_t depth = 0;

    for (const char *at = pattern; *at; at += piece_length(at)) {
        if (*at == '(' && depth + 1 < DEEPEST_GROUP) {
            groups[++depth].start = fixed.length;
            groups[depth].is_void = at[piece_length(at) - 1] == '!';
        } else if (*at == ')' && depth) {
            if (groups[depth].is_void || at[1] == '?' || at[1] == '*')
                buffer_truncate(&fixed, groups[depth].start);
            depth--;
        } else if (*at == '\\') {
            buffer_add_char(&fixed, is_punctuation(at[1]) ? at[1] : ' ');
        } else if (*at == '.' && at > pattern && is_digit(at[-1]) && is_digit(at[1])) {
            buffer_add_char(&fixed, '.');
        } else {
            groups[depth].is_void |= *at == '|' && !keeps_choices;
            buffer_add_char(&fixed, strchr("[{.^$*+?|", *at) ? ' ' : *at);
        }
    }
    return groups[0].is_void ? "" : text_fold(arena, buffer_span(&fixed));
}

/* 3.11 is pinned by a match in 3.11.4, and 80 is not by one in 8080. */
static bool stands_whole(struct arena *arena, const struct strings *tokens, const char *word)
{
    const char *lowered = text_lower(arena, word);

    ARRAY_EACH (token, tokens) {
        if (text_starts_with(*token, lowered) && strchr(".", (*token)[strlen(lowered)]))
            return true;
    }
    return false;
}

/* A script without spaces has no words whose ends could be told. */
static bool is_of_word(int32_t code_point)
{
    return code_point == '_' || (code_point_is_word(code_point) && !code_point_is_cjk(code_point));
}

/* The bytes of the word or number that starts at `at`; 0 if none does. */
static size_t word_length(const char *at)
{
    struct span rest = span_of(at);
    size_t length = 0;

    while (rest.length) {
        int32_t code_point = text_next_code_point(&rest);
        bool joins_digits =
            code_point == '.' && length && is_digit(at[length - 1]) && is_digit(*rest.data);

        if (!is_of_word(code_point) && !joins_digits)
            break;
        length = (size_t)(rest.data - at);
    }
    return length;
}

const char *pattern_pinned_text(struct arena *arena, const char *pattern, struct span matched)
{
    char *pinned = arena_strdup(arena, pattern_fixed_text(arena, pattern, false));
    struct strings tokens = terms_tokens(arena, span_copy(arena, matched));

    for (char *at = pinned; *at;) {
        size_t length = word_length(at);

        if (length && !stands_whole(arena, &tokens, arena_strndup(arena, at, length)))
            memset(at, ' ', length);
        at += length ? length : 1;
    }
    return pinned;
}

/* The pattern with any spacing where it has some or where a formatter may put some, and unless
 * `keeps_quotes` with any quote or none for each of its quotes. */
static const char *relaxed(struct arena *arena, const char *pattern, bool keeps_quotes)
{
    struct buffer out = buffer_new(arena);

    for (const char *at = pattern; *at; at += piece_length(at)) {
        size_t length = piece_length(at);
        char literal = *at == '\\' ? at[1] : *at;
        bool is_repeated = at[length] && strchr("*+?{", at[length]);
        bool is_plain = !is_repeated && (length == 1 || *at == '\\');

        if (is_plain && literal == ' ') {
            bool parts_words = at > pattern && is_name_byte(at[-1]) && is_name_byte(at[length]);

            buffer_add_text(&out, parts_words ? "\\s+" : "\\s*");
        } else if (is_plain && !keeps_quotes && (literal == '"' || literal == '\'')) {
            buffer_add_text(&out, "(?:[\"'`]|(?<![\\w.])|(?![\\w.-]))");
        } else if (is_plain && literal &&
                   (strchr("=:,", literal) || (*at == '\\' && strchr("()[]{}", literal)))) {
            buffer_printf(&out, "[\"']?\\s*%.*s\\s*[\"']?", (int)length, at);
        } else {
            buffer_add(&out, at, length);
        }
    }
    return out.data;
}

/* Whether the byte at `offset` belongs to a character of a word. */
static bool is_in_word(struct span text, size_t offset)
{
    if (offset >= text.length)
        return false;
    while (offset && (text.data[offset] & 0xc0) == 0x80)
        offset--;

    struct span rest = span_slice(text, offset, text.length);

    return is_of_word(text_next_code_point(&rest));
}

static struct pattern_match read_match(const struct check *check, struct span text,
                                       const struct regex_match *match)
{
    size_t start = match->start, end = match->end;
    struct pattern_match found = {.value = match->groups[check->captures]};

    while (start && is_in_word(text, start - 1) && is_in_word(text, start))
        start--;
    while (end > start && is_in_word(text, end - 1) && is_in_word(text, end))
        end++;
    found.found = found.value.data != NULL;
    found.whole = span_slice(text, start, end);
    found.is_inside_word =
        start < match->start || (end > match->end && is_digit(text.data[match->end]));
    return found;
}

static enum regex_result find_best(struct pattern_match *out, struct arena *arena,
                                   const struct check *check, struct regex *regex, struct span text)
{
    struct regex_match match = {0};
    enum regex_result result = REGEX_NO_MATCH;

    *out = (struct pattern_match){0};
    for (size_t from = 0, tried = 0; tried < MOST_MATCHES && from <= text.length; tried++) {
        result = regex_find(&match, regex, text, from);
        if (result != REGEX_MATCH)
            break;

        struct pattern_match next = read_match(check, text, &match);

        from = match.end + (match.end == match.start);
        if (!out->found || (out->is_inside_word && !next.is_inside_word))
            *out = next;
        else if (next.found && next.is_inside_word == out->is_inside_word)
            out->has_other_value |=
                !values_same(arena, span_copy(arena, out->value), span_copy(arena, next.value));
        if (out->found && !out->is_inside_word && (!check->captures || out->has_other_value))
            break;
    }
    if (!out->found)
        return result == REGEX_GAVE_UP ? result : REGEX_NO_MATCH;
    out->has_other_value = check->captures && (out->has_other_value || result == REGEX_GAVE_UP);
    out->line = line_number(text, (size_t)(out->value.data - text.data));
    return REGEX_MATCH;
}

struct error *pattern_find(struct pattern_match *out, struct arena *arena,
                           const struct check *check, struct span text)
{
    enum regex_result result = find_best(out, arena, check, check->pattern, text);
    const char *fixed = pattern_fixed_text(arena, check->pattern_text, true);
    struct regex *loose;

    if (result == REGEX_GAVE_UP)
        return error_new(ERROR_SYSTEM, "the pattern takes too long");
    if (result == REGEX_MATCH || !terms_tokens(arena, fixed).count ||
        strlen(fixed) < SHORTEST_RELAXED)
        return NULL;

    const char *pattern = relaxed(arena, check->pattern_text, check->expects == EXPECTS_LACK);

    if (!text_equal(pattern, check->pattern_text) &&
        !error_failed(regex_compile(&loose, arena, pattern, REGEX_MULTILINE)))
        find_best(out, arena, check, loose, text);
    return NULL;
}
