#include "check/relevance.h"

#include "base/regex.h"

#include <string.h>

extern const char data_check_relevance_filler_txt[];

enum { STEM_BYTES = 4, SENTENCE_WORDS = 5, LINES_BEFORE = 5 };

#define DIGITS "0123456789"
#define PART_BREAK "[;,.] (?=\\S)|\\b(and|but|while)\\b"

/* A claim's telling words, by whether a text holds their start. */
struct relevance_tally {
    size_t numbers, words; /* those that it holds */
    struct strings missing;
};

static struct relevance_tally tally_words(struct arena *arena, const char *pattern,
                                          const char *claim, const char *text)
{
    struct regex *words = regex_builtin(arena, pattern, 0);
    struct span lowered = span_of(text_lower(arena, claim));
    const char *searched = text_lower(arena, text);
    struct regex_match match = {0};
    struct relevance_tally tally = {0};

    while (regex_find(&match, words, lowered, match.end) == REGEX_MATCH) {
        const char *word = span_copy(arena, match.groups[0]);
        size_t stem = strlen(word) < STEM_BYTES ? strlen(word) : STEM_BYTES;

        if (text_listed(data_check_relevance_filler_txt, word))
            continue;
        if (!memmem(searched, strlen(searched), word, stem))
            ARRAY_PUSH(arena, &tally.missing, word);
        else
            ++*(is_digit(*word) ? &tally.numbers : &tally.words);
    }
    return tally;
}

bool relevance_shares_word(struct arena *arena, const char *claim, const char *text)
{
    struct relevance_tally tally = tally_words(arena, "[\\p{L}\\p{N}]{3,}", claim, text);

    return tally.words || tally.numbers;
}

/* Two denials cancel. One in a code span is part of a name. */
static bool denies(struct arena *arena, const char *text)
{
    struct regex *denial =
        regex_builtin(arena,
                      "(?i)`[^`]*[-_][^`]*`(*SKIP)(*F)|n['’]t\\b|"
                      "\\b(not?|never|none|null|cannot|without|false|off|disabled?)\\b",
                      0);
    struct regex_match match = {0};
    bool denied = false;

    while (regex_find(&match, denial, span_of(text), match.end) == REGEX_MATCH)
        denied = !denied;
    return denied;
}

static const char *part_without_evidence(struct arena *arena, const char *words, const char *claim,
                                         const char *evidence)
{
    struct regex *breaks = regex_builtin(arena, PART_BREAK "|\\z", 0);
    struct regex_match match = {0};

    for (size_t start = 0;
         claim[start] && regex_find(&match, breaks, span_of(claim), start) == REGEX_MATCH;
         start = match.end) {
        const char *part =
            span_copy(arena, span_trim(span_slice(span_of(claim), start, match.start)));
        struct relevance_tally tally = tally_words(arena, words, part, evidence);

        if (tally.missing.count && !tally.words && !tally.numbers)
            return arena_printf(arena, "anything for \"%s\"", part);
    }
    return NULL;
}

const char *relevance_gap(struct arena *arena, const char *claim, const char *quote,
                          const char *around)
{
    /* Yes and no have many spellings, and are compared apart. */
    static const char words[] = "\\b(?:off|false|true|(?:dis|en)abled)\\b(*SKIP)(*F)|"
                                "\\p{L}[\\p{L}\\p{N}]{2,}|\\d+(?:[.:,]\\d+)*";
    const char *evidence = arena_printf(arena, "%s\n%s", quote, around);
    struct relevance_tally tally = tally_words(arena, words, claim, evidence);

    if (denies(arena, claim) != denies(arena, quote))
        return denies(arena, claim) ? "the claim's denial" : "a yes: what was seen says no";
    /* A number alone could be anything's. */
    if (!tally.words || tally.missing.count >= 2 * (tally.words + tally.numbers))
        return arena_printf(arena, "most words of the claim (%s)",
                            text_shorten(arena, strings_join(arena, &tally.missing, ", "), 100));
    return part_without_evidence(arena, words, claim, evidence);
}

const char *relevance_surroundings(struct arena *arena, const char *text, size_t start, size_t end)
{
    for (size_t lines = 0; start && (text[start - 1] != '\n' || lines++ < LINES_BEFORE);)
        start--;
    return arena_strndup(arena, text + start, end - start + strcspn(text + end, "\n"));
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
    return regex_matches(regex_builtin(arena, PART_BREAK, 0), claim);
}

/* The first run of digits in the text. It is empty if there is none. */
static struct span first_number(const char *text)
{
    text += strcspn(text, DIGITS);
    return (struct span){text, strspn(text, DIGITS)};
}

static bool has_number(const char *text, struct span wanted)
{
    for (struct span number; (number = first_number(text)).length;
         text = number.data + number.length)
        if (span_equal(number, wanted))
            return true;
    return false;
}

/* A copy with each digit one higher in the numbers that stand in both statement and quote. NULL if
 * there are none. */
static const char *with_other_numbers(struct arena *arena, const char *file, const char *statement,
                                      const char *quote)
{
    char *changed = arena_strdup(arena, file);

    for (struct span number = first_number(file); number.length;
         number = first_number(number.data + number.length)) {
        char *digits = changed + (number.data - file);

        if (has_number(statement, number) && has_number(quote, number))
            for (size_t i = 0; i < number.length; i++)
                digits[i] = (char)(digits[i] == '9' ? '1' : digits[i] + 1);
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

bool relevance_check_is_blind(struct arena *arena, const struct check *check, const char *file,
                              const char *statement, const char *quote)
{
    const char *changed = with_other_numbers(arena, file, statement, quote);
    struct check_judgement judgement;

    if (!check->pattern || check->expects == EXPECTS_LACK)
        return changed && check->expects != EXPECTS_EQUAL;
    changed = changed ? changed : without_quote(arena, file, quote);
    return changed && !error_failed(check_judge_text(&judgement, arena, check, span_of(changed))) &&
           judgement.passed;
}
