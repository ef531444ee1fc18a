#include "falsify/relevance.h"

#include "base/regex.h"

#include <string.h>

extern const char data_falsify_relevance_filler_txt[];

enum { STEM_BYTES = 4, SENTENCE_WORDS = 5 };

bool relevance_shares_word(struct arena *arena, const char *claim, const char *text)
{
    struct regex *words = regex_builtin(arena, "[\\p{L}\\p{N}]{3,}", 0);
    struct span lowered = span_of(text_lower(arena, claim));
    const char *searched = text_lower(arena, text);
    struct regex_match match = {0};

    while (regex_find(&match, words, lowered, match.end) == REGEX_MATCH) {
        const char *word = span_copy(arena, match.groups[0]);
        size_t stem = strlen(word) < STEM_BYTES ? strlen(word) : STEM_BYTES;

        if (!text_listed(data_falsify_relevance_filler_txt, word) &&
            memmem(searched, strlen(searched), word, stem))
            return true;
    }
    return false;
}

bool relevance_repeats(struct arena *arena, const char *claim, const char *quote)
{
    char *sentence = text_fold(arena, span_of(claim));

    if (text_ends_with(sentence, "."))
        sentence[strlen(sentence) - 1] = '\0';
    return text_split(arena, sentence, ' ').count >= SENTENCE_WORDS && strcasestr(quote, sentence);
}

bool relevance_has_parts(struct arena *arena, const char *claim)
{
    return regex_matches(regex_builtin(arena, "[;,.] \\S|\\b(and|but|while)\\b", 0), claim);
}

/* A copy with each digit one higher in the numbers that stand in both statement and quote. NULL if
 * there are none. */
static const char *with_other_numbers(struct arena *arena, const char *file, const char *statement,
                                      const char *quote)
{
    struct regex *numbers = regex_builtin(arena, "\\d+", 0);
    struct regex_match match = {0};
    struct strings said = {0}, quoted = {0};
    char *changed = arena_strdup(arena, file);

    while (regex_find(&match, numbers, span_of(statement), match.end) == REGEX_MATCH)
        ARRAY_PUSH(arena, &said, span_copy(arena, match.groups[0]));
    for (match.end = 0; regex_find(&match, numbers, span_of(quote), match.end) == REGEX_MATCH;)
        ARRAY_PUSH(arena, &quoted, span_copy(arena, match.groups[0]));
    for (match.end = 0; regex_find(&match, numbers, span_of(file), match.end) == REGEX_MATCH;) {
        const char *number = span_copy(arena, match.groups[0]);

        if (strings_contain(&said, number) && strings_contain(&quoted, number))
            for (size_t at = match.start; at < match.end; at++)
                changed[at] = (char)(changed[at] == '9' ? '1' : changed[at] + 1);
    }
    return text_equal(changed, file) ? NULL : changed;
}

/* NULL if it does not stand there letter for letter. */
static const char *without_quote(struct arena *arena, const char *file, const char *quote)
{
    struct buffer rest = buffer_new(arena);

    if (!*quote || !strstr(file, quote))
        return NULL;
    for (const char *at; (at = strstr(file, quote)); file = at + strlen(quote))
        buffer_add(&rest, file, (size_t)(at - file));
    buffer_add_text(&rest, file);
    return rest.data;
}

static bool pattern_passes(struct arena *arena, const json_t *check, const char *text)
{
    const char *capture = json_get_text(check, "capture");
    struct regex_match match;
    struct regex *regex;

    if (error_failed(regex_compile(&regex, arena, text_or(capture, json_get_text(check, "matches")),
                                   REGEX_MULTILINE)) ||
        regex_find(&match, regex, span_of(text), 0) != REGEX_MATCH)
        return false;
    return !capture || (match.groups[1].data &&
                        text_equal(span_copy(arena, span_trim(match.groups[1])),
                                   json_as_text(arena, json_object_get(check, "equals"))));
}

bool relevance_check_is_blind(struct arena *arena, const json_t *check, const char *file,
                              const char *statement, const char *quote)
{
    const char *changed = with_other_numbers(arena, file, statement, quote);

    if (!json_get_text(check, "capture") && !json_get_text(check, "matches"))
        return changed && !json_object_get(check, "equals");
    changed = changed ? changed : without_quote(arena, file, quote);
    return changed && pattern_passes(arena, check, changed);
}
