#include "conflict/token.h"

#include <string.h>

/* Bounds the search for a closing mark, so that text full of opening marks stays linear. */
enum { LONGEST_SPAN = 400, LONGEST_QUOTED_VALUE = 60 };

struct token_scanner {
    struct arena *arena;
    struct span rest;
    struct tokens tokens;
};

const struct token *token_at(const struct tokens *tokens, size_t at)
{
    static const struct token end = {.text = "", .kind = TOKEN_MARK};

    return at < tokens->count ? &tokens->items[at] : &end;
}

bool token_is(const struct token *token, const char *choices)
{
    if (token->kind == TOKEN_CODE || !*token->text)
        return false;
    for (const char *at = choices;; at++) {
        const char *letter = token->text;

        for (; *at == *letter && *letter; letter++)
            at++;
        if (!*letter && (*at == ' ' || !*at))
            return true;
        while (*at && *at != ' ')
            at++;
        if (!*at)
            return false;
    }
}

static void advance(struct token_scanner *scanner, size_t length)
{
    scanner->rest = span_slice(scanner->rest, length, scanner->rest.length);
}

static struct token lower_case(struct arena *arena, struct span text)
{
    char *lower = span_copy(arena, text);
    bool capital = false, small = false, ascii = true;

    for (char *at = lower; *at; at++) {
        ascii &= (unsigned char)*at < 0x80;
        small |= *at >= 'a' && *at <= 'z';
        if (*at >= 'A' && *at <= 'Z') {
            capital = true;
            *at += 'a' - 'A';
        }
    }

    const char *folded = ascii ? lower : text_lower(arena, lower);

    capital |= !ascii && !text_equal(folded, lower);
    return (struct token){.text = folded, .capital = capital, .acronym = capital && !small};
}

static void push(struct token_scanner *scanner, enum token_kind kind, struct span text)
{
    struct token token = lower_case(scanner->arena, text);
    const struct token *before = token_at(&scanner->tokens, scanner->tokens.count - 1);

    token.kind = kind;
    /* "IT" is a name, while "NOT" and "MUST" are emphasis; and "2 am" has no verb. */
    if (kind == TOKEN_WORD && !(token.acronym && token_is(&token, "it")) &&
        !(is_digit(*before->text) && token_is(&token, "am")))
        token.grammar = lexicon_grammar(token.text);
    if (kind != TOKEN_MARK && !token.grammar)
        token.meaning = lexicon_meaning(scanner->arena, token.text);
    ARRAY_PUSH(scanner->arena, &scanner->tokens, token);
}

/* Takes `open`, what follows and `close` off the text, if they are there. */
static bool take_between(struct span *inner, struct token_scanner *scanner, const char *open,
                         const char *close, size_t limit)
{
    if (!span_starts_with(scanner->rest, open))
        return false;

    struct span after = span_slice(scanner->rest, strlen(open), scanner->rest.length);
    const char *end =
        memmem(after.data, after.length < limit ? after.length : limit, close, strlen(close));

    if (!end)
        return false;
    *inner = span_slice(after, 0, (size_t)(end - after.data));
    advance(scanner, strlen(open) + inner->length + strlen(close));
    return true;
}

/* `rate=0.1` is a name and its value. */
static void push_code(struct token_scanner *scanner, struct span code)
{
    const char *equals = memchr(code.data, '=', code.length);
    size_t name = equals ? (size_t)(equals - code.data) : 0;

    if (name && name + 1 < code.length) {
        push(scanner, TOKEN_CODE, span_trim(span_slice(code, 0, name)));
        code = span_trim(span_slice(code, name + 1, code.length));
    }
    push(scanner, TOKEN_CODE, code);
}

static bool take_markup(struct token_scanner *scanner)
{
    struct span inner, rest = scanner->rest;
    bool tag = rest.length > 1 && (is_letter(rest.data[1]) || rest.data[1] == '/');

    if (!strchr("<~]![`\"\xe2", rest.data[0]))
        return false;
    if (take_between(&inner, scanner, "<!--", "-->", LONGEST_SPAN) ||
        take_between(&inner, scanner, "~~", "~~", LONGEST_SPAN) ||
        take_between(&inner, scanner, "](", ")", LONGEST_SPAN) ||
        take_between(&inner, scanner, "[^", "]", LONGEST_SPAN))
        return true;
    if (tag && take_between(&inner, scanner, "<", ">", LONGEST_SPAN)) {
        if (memchr(inner.data, '@', inner.length) || memmem(inner.data, inner.length, "://", 3))
            push(scanner, TOKEN_CODE, inner);
        return true;
    }
    /* Of a wikilink with a label, one half is enough. */
    if (take_between(&inner, scanner, "[[", "]]", LONGEST_SPAN)) {
        const char *bar = memchr(inner.data, '|', inner.length);

        push_code(scanner,
                  span_trim(bar ? span_slice(inner, 0, (size_t)(bar - inner.data)) : inner));
        return true;
    }
    if (!take_between(&inner, scanner, "``", "``", LONGEST_SPAN) &&
        !take_between(&inner, scanner, "`", "`", LONGEST_SPAN) &&

        !take_between(&inner, scanner, "\"", "\"", LONGEST_QUOTED_VALUE) &&
        !take_between(&inner, scanner, "“", "”", LONGEST_QUOTED_VALUE))
        return false;
    push_code(scanner, span_trim(inner));
    return true;
}

static size_t apostrophe_length(struct span text)
{
    if (span_starts_with(text, "'"))
        return 1;
    return span_starts_with(text, "’") ? strlen("’") : 0;
}

static bool starts_word(struct span text)
{
    if (!text.length)
        return false;

    int32_t code_point = text_next_code_point(&text);

    return code_point_is_word(code_point) && !code_point_is_cjk(code_point);
}

/* Letters and digits, with the punctuation that stands between them or leads a path or a flag. */
static size_t word_length(struct span text)
{
    size_t length = 0;

    for (struct span rest = text; rest.length;) {
        size_t joints = 0;

        if (is_alphanumeric(rest.data[0])) {
            rest = (struct span){rest.data + 1, rest.length - 1};
            length = text.length - rest.length;
            continue;
        }
        while (joints < rest.length && joints < 3 &&
               strchr(length ? "-_./:@+=\\?&#" : "-./~@#", rest.data[joints]))
            joints++;
        if (length && rest.length > 3 && rest.data[0] == ',' && is_digit(rest.data[-1]) &&
            is_digit(rest.data[1]) && is_digit(rest.data[2]) && is_digit(rest.data[3]))
            joints = 1;
        rest = span_slice(rest, joints, rest.length);
        if (!starts_word(rest) || (!length && joints == 1 && text.data[0] == '~'))
            break;
        text_next_code_point(&rest);
        length = text.length - rest.length;
    }
    while (length && length < text.length && is_letter(text.data[0]) &&
           strchr("+#", text.data[length]) && length < 3)
        length++; /* C++, C# */
    return length;
}

static bool is_plain(struct span word, bool with_hyphens)
{
    for (size_t i = 0; i < word.length; i++)
        if (is_digit(word.data[i]) ||
            (is_punctuation(word.data[i]) && !(with_hyphens && i && word.data[i] == '-')))
            return false;
    return true;
}

/* "idle-connection" is two words, but "read-only" and "non-empty" are one. */
static void push_word(struct token_scanner *scanner, struct span word)
{
    if (is_plain(word, false)) {
        push(scanner, TOKEN_WORD, word);
        return;
    }

    const char *lower = text_lower(scanner->arena, span_copy(scanner->arena, word));

    if (lexicon_grammar(lower) || lexicon_meaning(scanner->arena, lower).classes ||
        (is_plain(word, true) && text_starts_with(lower, "non-"))) {
        push(scanner, TOKEN_WORD, word);
    } else if (memchr(word.data, '=', word.length)) {
        push_code(scanner, word);
    } else if (!is_plain(word, true)) {
        push(scanner, TOKEN_SYMBOL, word);
    } else {
        struct strings parts = text_split(scanner->arena, span_copy(scanner->arena, word), '-');

        ARRAY_EACH (part, &parts) {
            push(scanner, TOKEN_WORD, span_of(*part));
            struct token *token = &scanner->tokens.items[scanner->tokens.count - 1];

            token->compound = true;
            token->grammar = 0;
            token->meaning = lexicon_meaning(scanner->arena, token->text);
        }
    }
}

static void push_negated(struct token_scanner *scanner, struct span word)
{
    struct token whole = {.text = text_lower(scanner->arena, span_copy(scanner->arena, word))};

    if (token_is(&whole, "won shan"))
        word = span_of("will");
    else if (!token_is(&whole, "can"))
        word.length--;
    push(scanner, TOKEN_WORD, word);
    push(scanner, TOKEN_WORD, span_of("not"));
}

/* A word, with any "n't", "'s" or "'ll" after it. */
static void take_word(struct token_scanner *scanner, size_t length)
{
    static const char *const endings[][2] = {
        {"re", "are"}, {"m", "am"}, {"ve", "have"}, {"ll", "will"}, {"d", "would"}};
    struct span word = span_slice(scanner->rest, 0, length);

    advance(scanner, length);

    size_t mark = apostrophe_length(scanner->rest);
    struct span after = span_slice(scanner->rest, mark, scanner->rest.length);
    struct token ending = {.text = ""};

    if (mark && starts_word(after)) {
        after.length = word_length(after);
        ending.text = text_lower(scanner->arena, span_copy(scanner->arena, after));
    }
    if (token_is(&ending, "t s re m ve ll d"))
        advance(scanner, mark + after.length);
    if (token_is(&ending, "t") && length > 1) {
        push_negated(scanner, word);
        return;
    }
    push_word(scanner, word);
    if (token_is(&ending, "s")) {
        bool is = token_is(token_at(&scanner->tokens, scanner->tokens.count - 1),
                           "it there that he she what who here");

        push(scanner, is ? TOKEN_WORD : TOKEN_MARK, span_of(is ? "is" : "'s"));
    }
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (token_is(&ending, endings[i][0]))
            push(scanner, TOKEN_WORD, span_of(endings[i][1]));
}

static void take_character(struct token_scanner *scanner)
{
    struct span start = scanner->rest;
    int32_t code_point = text_next_code_point(&scanner->rest);

    if (span_starts_with(start, ">=") || span_starts_with(start, "<=") ||
        span_starts_with(start, "°C") || span_starts_with(start, "°F"))
        advance(scanner, 1);
    start.length -= scanner->rest.length;
    if (code_point_is_cjk(code_point))
        push(scanner, TOKEN_WORD, start);
    else if (code_point > ' ' && code_point != 0xa0 && !apostrophe_length(start) &&
             !strchr("*_[]\\`\"", start.data[0]))
        push(scanner, TOKEN_MARK, start);
}

static const struct phrase *longest_phrase(const struct tokens *tokens, size_t at)
{
    const struct phrase *best = NULL;

    for (const struct phrase *phrase = lexicon_phrases(tokens->items[at].text); phrase;
         phrase = phrase->next) {
        size_t same = 0;

        while (same < phrase->words.count &&
               token_is(token_at(tokens, at + same), phrase->words.items[same]))
            same++;
        if (same == phrase->words.count && (!best || same > best->words.count))
            best = phrase;
    }
    return best;
}

static struct tokens rewrite_phrases(struct arena *arena, const struct tokens *tokens)
{
    struct token_scanner out = {.arena = arena};

    for (size_t at = 0; at < tokens->count;) {
        const struct phrase *phrase = longest_phrase(tokens, at);

        if (!phrase) {
            ARRAY_PUSH(arena, &out.tokens, tokens->items[at]);
            at++;
            continue;
        }
        ARRAY_EACH (word, &phrase->replacement) {
            enum token_kind kind = is_digit(**word) ? TOKEN_SYMBOL : TOKEN_MARK;

            push(&out, is_letter(**word) ? TOKEN_WORD : kind, span_of(*word));
        }
        at += phrase->words.count;
    }
    return out.tokens;
}

struct tokens tokens_read(struct arena *arena, const char *markdown)
{
    struct token_scanner scanner = {.arena = arena, .rest = span_of(markdown)};

    while (scanner.rest.length) {
        if (scanner.rest.data[0] == ' ') {
            advance(&scanner, 1);
            continue;
        }
        if (take_markup(&scanner))
            continue;

        size_t length = word_length(scanner.rest);

        if (length)
            take_word(&scanner, length);
        else
            take_character(&scanner);
    }
    return rewrite_phrases(arena, &scanner.tokens);
}
