#include "index/term_splitter.h"

#include "index/languages.h"

#include <string.h>
#include <utf8proc.h>

enum {
    LONGEST_FOLDING = 18, /* of one code point, in code points */
    TERM_ROOM = LONGEST_TERM + 4,
    LONGEST_CHARACTER = 24,  /* with its vowels and tone, in bytes */
    LONGEST_COMMON_WORD = 6, /* in characters */
    DOT_ABOVE = 0x307,
    THAI = 0x0e00,
    LAO_END = 0x0f00,
};

struct growing_term {
    char text[TERM_ROOM];
    size_t length;
};

struct term_splitter {
    term_visitor *visit;
    void *context;
    struct growing_term part, whole;
    size_t parts;
};

static void append(struct growing_term *term, int32_t code_point)
{
    if (term->length < LONGEST_TERM)
        term->length +=
            (size_t)utf8proc_encode_char(code_point, (uint8_t *)term->text + term->length);
}

static void append_folded(struct term_splitter *splitter, int32_t code_point)
{
    int32_t folded[LONGEST_FOLDING] = {utf8proc_tolower(code_point)};
    utf8proc_ssize_t count = 1;

    if (code_point >= 0x80)
        count =
            utf8proc_decompose_char(code_point, folded, LONGEST_FOLDING,
                                    UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD, NULL);
    for (utf8proc_ssize_t i = 0; i < count && i < LONGEST_FOLDING; i++) {
        const struct growing_term *part = &splitter->part;

        /* Turkish İ folds to an i with a second dot. A few ligatures fold to several words. */
        if (folded[i] == ' ' ||
            (folded[i] == DOT_ABOVE && part->length && part->text[part->length - 1] == 'i'))
            continue;
        append(&splitter->part, folded[i]);
        append(&splitter->whole, folded[i]);
    }
}

static void emit_word(const struct term_splitter *splitter, const struct growing_term *term,
                      enum split_kind kind)
{
    struct span text = {term->text, term->length};
    int32_t composed[TERM_ROOM + 1];

    if (text_ascii_length(text) < text.length) {
        utf8proc_ssize_t length =
            utf8proc_decompose((const uint8_t *)text.data, (utf8proc_ssize_t)text.length, composed,
                               TERM_ROOM, UTF8PROC_COMPOSE | UTF8PROC_STABLE);

        if (length > 0 && length <= TERM_ROOM)
            text = (struct span){
                (const char *)composed,
                (size_t)utf8proc_reencode(composed, length, UTF8PROC_COMPOSE | UTF8PROC_STABLE)};
    }
    splitter->visit(splitter->context, (struct split_term){text, kind});
}

static void end_part(struct term_splitter *splitter)
{
    if (splitter->part.length) {
        emit_word(splitter, &splitter->part, SPLIT_WORD);
        splitter->parts++;
    }
    splitter->part.length = 0;
}

static void end_word(struct term_splitter *splitter)
{
    end_part(splitter);
    if (splitter->parts > 1)
        emit_word(splitter, &splitter->whole, SPLIT_IDENTIFIER);
    splitter->whole.length = splitter->parts = 0;
}

/* Thai and Lao lay out their blocks alike. -1 for a code point of neither. */
static int32_t place_in_thai(int32_t code_point)
{
    return code_point >= THAI && code_point < LAO_END ? code_point & 0x7f : -1;
}

static bool is_leading_vowel(int32_t code_point)
{
    return place_in_thai(code_point) >= 0x40 && place_in_thai(code_point) <= 0x44;
}

static bool is_following_sign(int32_t code_point)
{
    int32_t place = place_in_thai(code_point);

    return (place >= 0x30 && place <= 0x3c) || (place >= 0x47 && place <= 0x4e);
}

static bool is_unspaced(int32_t code_point)
{
    return code_point_is_cjk(code_point) && code_point_is_word(code_point);
}

/* Takes one character of a script without spaces. False if `rest` does not start with one. */
static bool take_character(struct span *out, struct span *rest)
{
    struct span start = *rest;
    int32_t last = 0;

    for (struct span ahead = *rest; ahead.length; *rest = ahead) {
        int32_t next = text_next_code_point(&ahead);

        if (!is_unspaced(next) || start.length - ahead.length > LONGEST_CHARACTER ||
            (last && !is_leading_vowel(last) && !is_following_sign(next)))
            break;
        last = next;
    }
    *out = span_slice(start, 0, start.length - rest->length);
    return out->length > 0;
}

static void take_unspaced_run(const struct term_splitter *splitter, struct span *rest)
{
    struct span previous = {0}, character;

    for (; take_character(&character, rest); previous = character) {
        struct span pair = {previous.data, previous.length + character.length};

        splitter->visit(splitter->context, (struct split_term){character, SPLIT_CHARACTER});
        if (previous.length)
            splitter->visit(splitter->context, (struct split_term){pair, SPLIT_PAIR});
    }
}

static bool is_upper(int32_t code_point)
{
    return code_point >= 'A' && code_point <= 'Z';
}

static bool is_lower(int32_t code_point)
{
    return code_point >= 'a' && code_point <= 'z';
}

/* retryLimit and HTTPServer each have two parts; URLs has one. */
static bool starts_part(int32_t previous, int32_t code_point, struct span rest)
{
    return is_upper(code_point) &&
           (is_lower(previous) || (is_upper(previous) && rest.length > 1 &&
                                   is_lower(rest.data[0]) && is_lower(rest.data[1])));
}

/* Most text is runs of these, which need no folding and never start a part. */
static size_t take_plain_run(struct term_splitter *splitter, struct span text)
{
    struct growing_term *terms[] = {&splitter->part, &splitter->whole};
    size_t length = 0;

    while (length < text.length && (is_lower(text.data[length]) || is_digit(text.data[length])))
        length++;
    for (size_t i = 0; length && i < COUNT_OF(terms); i++) {
        size_t room = terms[i]->length < LONGEST_TERM ? LONGEST_TERM - terms[i]->length : 0;

        memcpy(terms[i]->text + terms[i]->length, text.data, length < room ? length : room);
        terms[i]->length += length < room ? length : room;
    }
    return length;
}

/* C, C++ and C# are three words. Takes such signs after a single letter, and ends its word. */
static bool take_signs_of_name(struct term_splitter *splitter, struct span *rest)
{
    size_t length = 0;

    if (splitter->part.length != 1 || !is_letter(splitter->part.text[0]))
        return false;
    if (span_starts_with(*rest, "++"))
        length = 2;
    else if (span_starts_with(*rest, "#"))
        length = 1;
    if (!length || (length < rest->length && is_letter(rest->data[length])))
        return false;
    for (size_t i = 0; i < length; i++)
        append_folded(splitter, rest->data[i]);
    end_word(splitter);
    *rest = span_slice(*rest, length, rest->length);
    return true;
}

static bool joins_parts(const struct term_splitter *splitter, int32_t code_point, struct span rest)
{
    return (code_point == '_' || code_point == '-' || code_point == '.') && splitter->part.length &&
           rest.length && is_alphanumeric(rest.data[0]);
}

void term_splitter_run(struct span text, term_visitor *visit, void *context)
{
    struct term_splitter splitter = {.visit = visit, .context = context};

    for (int32_t previous = 0, code_point = 0; text.length; previous = code_point) {
        size_t run = take_plain_run(&splitter, text);
        struct span before = text;

        if (run) {
            code_point = (unsigned char)text.data[run - 1];
            text = span_slice(text, run, text.length);
            continue;
        }
        if (*text.data == ' ') {
            code_point = ' ';
            text = span_slice(text, 1, text.length);
            end_word(&splitter);
            continue;
        }
        if (take_signs_of_name(&splitter, &text))
            continue;
        code_point = text_next_code_point(&text);
        if (joins_parts(&splitter, code_point, text)) {
            end_part(&splitter);
            /* retry_limit is retryLimit, but 2.31 is not 23.1. */
            if (previous < 0x80 && is_digit((char)previous) && is_digit(text.data[0]))
                append(&splitter.whole, '.');
        } else if (!code_point_is_word(code_point)) {
            end_word(&splitter);
        } else if (code_point_is_cjk(code_point)) {
            end_word(&splitter);
            text = before;
            take_unspaced_run(&splitter, &text);
        } else {
            if (starts_part(previous, code_point, text))
                end_part(&splitter);
            append_folded(&splitter, code_point);
        }
    }
    end_word(&splitter);
}

/* The length of the longest common word of a script without spaces that starts the text, or 0. */
static size_t common_word_length(struct span text, bool even_single)
{
    struct span rest = text, character;
    size_t longest = 0;

    for (size_t count = 1; count <= LONGEST_COMMON_WORD && take_character(&character, &rest);
         count++) {
        struct span word = span_slice(text, 0, text.length - rest.length);

        if ((count > 1 || even_single) && language_is_common_word(LANGUAGE_UNKNOWN, word))
            longest = word.length;
    }
    return longest;
}

struct span term_splitter_blank_common(struct arena *arena, struct span text, bool even_single)
{
    char *copy = span_copy(arena, text);
    struct span character;

    for (struct span rest = text; rest.length;) {
        rest = span_slice(rest, text_ascii_length(rest), rest.length);
        if (!rest.length)
            break;

        size_t length = common_word_length(rest, even_single);

        memset(copy + (rest.data - text.data), ' ', length);
        if (length)
            rest = span_slice(rest, length, rest.length);
        else if (!take_character(&character, &rest))
            text_next_code_point(&rest);
    }
    return (struct span){copy, text.length};
}
