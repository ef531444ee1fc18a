#include "check/terms.h"

extern const char data_check_terms_filler_txt[], data_check_terms_synonyms_txt[];

enum { SHORTEST_ABBREVIATION = 3, SHORTEST_STEM = 4, LONGEST_ENDING = 3 };

/* Takes the next token off `rest`. A script without spaces is not run together with other words. */
static bool next_token(struct span *out, struct span *rest)
{
    bool in_cjk = false;

    *out = (struct span){rest->data, 0};
    while (rest->length) {
        struct span after = *rest;
        int32_t code_point = text_next_code_point(&after);
        bool joins_digits = code_point == '.' && out->length && is_digit(rest->data[-1]) &&
                            after.length && is_digit(after.data[0]);
        bool is_word = code_point == '_' || joins_digits || code_point_is_word(code_point);

        if (out->length && (!is_word || code_point_is_cjk(code_point) != in_cjk))
            break;
        in_cjk = code_point_is_cjk(code_point);
        *rest = after;
        if (is_word)
            out->length = (size_t)(after.data - out->data);
        else
            out->data = after.data;
    }
    return out->length > 0;
}

static const char *lowered(struct arena *arena, struct span word)
{
    return text_lower(arena, span_copy(arena, word));
}

struct strings terms_tokens(struct arena *arena, const char *text)
{
    struct strings tokens = {0};
    struct span rest = span_of(text), token;

    while (next_token(&token, &rest))
        ARRAY_PUSH(arena, &tokens, lowered(arena, token));
    return tokens;
}

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Whether a new word starts at `at`, as at the I of maxItems and the S of HTTPServer. */
static bool starts_word(struct span token, size_t at)
{
    if (!is_capital(token.data[at]))
        return false;
    if (!is_capital(token.data[at - 1]))
        return true;
    return at + 2 < token.length && token.data[at + 1] >= 'a';
}

static void add_parts(struct strings *words, struct arena *arena, struct span token)
{
    size_t start = 0;

    for (size_t at = 0; at <= token.length; at++) {
        bool separates = at == token.length || token.data[at] == '_';

        if (!separates && !(at > start && starts_word(token, at)))
            continue;
        if (at > start && !is_digit(token.data[start]))
            ARRAY_PUSH(arena, words, lowered(arena, span_slice(token, start, at)));
        start = separates ? at + 1 : at;
    }
}

struct strings terms_words(struct arena *arena, const char *text)
{
    struct strings words = {0};
    struct span rest = span_of(text), token;

    while (next_token(&token, &rest)) {
        add_parts(&words, arena, token);
        if (!is_digit(token.data[0]))
            ARRAY_PUSH(arena, &words, lowered(arena, token));
    }
    strings_sort_unique(&words);
    return words;
}

struct strings terms_parts(struct arena *arena, const char *text)
{
    struct strings parts = {0};
    struct span rest = span_of(text), token;

    while (next_token(&token, &rest))
        add_parts(&parts, arena, token);
    return parts;
}

struct strings terms_telling_parts(struct arena *arena, const char *text)
{
    struct strings parts = terms_parts(arena, text), telling = {0};

    ARRAY_EACH (part, &parts) {
        if (!terms_is_filler(*part))
            ARRAY_PUSH(arena, &telling, *part);
    }
    strings_sort_unique(&telling);
    return telling;
}

bool terms_is_filler(const char *word)
{
    return !word[0] || !word[1] || text_listed(data_check_terms_filler_txt, word);
}

static const char *find_word(const char *list, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = list; length && (at = strstr(at, word)); at++) {
        if ((at == list || is_space(at[-1])) && (!at[length] || is_space(at[length])))
            return at;
    }
    return NULL;
}

bool terms_listed(const char *list, const char *word)
{
    return find_word(list, word) != NULL;
}

bool terms_any_listed(struct arena *arena, const char *list, const char *text)
{
    struct strings words = terms_words(arena, text);

    ARRAY_EACH (word, &words) {
        if (terms_listed(list, *word))
            return true;
    }
    return false;
}

/* The start of the line of synonyms that holds the word, or NULL. */
static const char *synonyms_of(const char *word)
{
    const char *at = find_word(data_check_terms_synonyms_txt, word);

    while (at && at > data_check_terms_synonyms_txt && at[-1] != '\n')
        at--;
    return at;
}

static bool is_form_of(const char *seen, const char *word)
{
    size_t seen_length = strlen(seen), length = strlen(word), common = 0;

    while (seen[common] && seen[common] == word[common])
        common++;
    /* ES2020 is no form of ES2022. */
    if (strpbrk(word, "0123456789") || (common == length && common == seen_length))
        return text_equal(seen, word);
    if (common == seen_length)
        return common >= SHORTEST_ABBREVIATION && !terms_is_filler(seen);
    if (common == length && length >= SHORTEST_ABBREVIATION && seen_length <= length + 1)
        return true;
    if (length >= SHORTEST_STEM &&
        (common == length || (length > SHORTEST_STEM && strstr(seen, word))))
        return true;
    return common >= SHORTEST_STEM && length - common <= LONGEST_ENDING &&
           seen_length - common <= LONGEST_ENDING + 2;
}

bool terms_hold(const struct strings *words, const char *word)
{
    const char *synonyms = synonyms_of(word);

    ARRAY_EACH (seen, words) {
        if (is_form_of(*seen, word) || (synonyms && synonyms_of(*seen) == synonyms))
            return true;
    }
    return false;
}

bool terms_spell(struct arena *arena, const struct strings *tokens, const char *name)
{
    struct strings wanted = terms_tokens(arena, name);

    ARRAY_EACH (token, &wanted) {
        if (!strings_contain(tokens, *token))
            return false;
    }
    return wanted.count > 0;
}
