/* BERT's tokenizer: the text is cut into words, and each takes the longest pieces that fit. */
#include "encoder/tokenizer.h"

#include <string.h>
#include <utf8proc.h>

enum {
    LONGEST_WORD = 100, /* in characters; a longer one is unknown */
    MARK_LENGTH = 2,    /* of the ## before a piece that continues a word */
};

struct wordpiece_splitter {
    const struct tokenizer *tokenizer;
    struct token_list *out;
    size_t characters, length; /* of the word so far */
    char marked[MARK_LENGTH + 4 * LONGEST_WORD];
};

/* Takes the longest piece that starts at `*at`. The mark overwrites letters already taken. */
static bool take_piece(uint32_t *id, struct wordpiece_splitter *splitter, size_t *at)
{
    char *word = splitter->marked + MARK_LENGTH;
    char *start = *at ? memset(word + *at - MARK_LENGTH, '#', MARK_LENGTH) : word;

    for (size_t end = splitter->length; end > *at; end--) {
        struct span piece = {start, (size_t)(word + end - start)};

        if (tokenizer_find(id, splitter->tokenizer, piece)) {
            *at = end;
            return true;
        }
    }
    return false;
}

static void end_word(struct wordpiece_splitter *splitter)
{
    size_t first = splitter->out->count;

    for (size_t at = 0; at < splitter->length;) {
        uint32_t id;

        if (splitter->characters > LONGEST_WORD || !take_piece(&id, splitter, &at)) {
            splitter->out->count = first;
            token_list_add(splitter->out, splitter->tokenizer->rules.unknown);
            break;
        }
        token_list_add(splitter->out, id);
    }
    splitter->characters = splitter->length = 0;
}

static bool is_mark_of_punctuation(int32_t code_point)
{
    if (code_point < 0x80)
        return is_punctuation((char)code_point);

    utf8proc_category_t category = utf8proc_category(code_point);

    return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
}

static void add_character(struct wordpiece_splitter *splitter, int32_t code_point)
{
    bool alone = is_mark_of_punctuation(code_point);

    if (splitter->tokenizer->rules.lowercase)
        code_point = utf8proc_tolower(code_point);
    if (alone)
        end_word(splitter);
    if (++splitter->characters <= LONGEST_WORD)
        splitter->length += (size_t)utf8proc_encode_char(
            code_point, (uint8_t *)splitter->marked + MARK_LENGTH + splitter->length);
    if (alone)
        end_word(splitter);
}

static void add_without_accents(struct wordpiece_splitter *splitter, int32_t code_point)
{
    int32_t parts[8];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(code_point, parts, COUNT_OF(parts), UTF8PROC_DECOMPOSE, NULL);

    for (utf8proc_ssize_t i = 0; i < count && i < (utf8proc_ssize_t)COUNT_OF(parts); i++)
        if (utf8proc_category(parts[i]) != UTF8PROC_CATEGORY_MN)
            add_character(splitter, parts[i]);
}

/* The ranges that Hugging Face's tokenizers library uses, which are not quite Unicode's. */
static bool is_ideograph(int32_t code_point)
{
    static const int32_t ranges[][2] = {{0x3400, 0x4dbf},   {0x4e00, 0x9fff},   {0xf900, 0xfaff},
                                        {0x20000, 0x2a6df}, {0x2a700, 0x2b81f}, {0x2b920, 0x2ceaf},
                                        {0x2f800, 0x2fa1f}};

    for (size_t i = 0; i < COUNT_OF(ranges) && code_point >= ranges[i][0]; i++)
        if (code_point <= ranges[i][1])
            return true;
    return false;
}

static void add_code_point(struct wordpiece_splitter *splitter, int32_t code_point)
{
    const struct tokenizer_rules *rules = &splitter->tokenizer->rules;
    utf8proc_category_t category = utf8proc_category(code_point);
    bool alone = rules->split_ideographs && is_ideograph(code_point);

    if (code_point == '\t' || code_point == '\n' || code_point == '\r' ||
        (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP)) {
        end_word(splitter);
        return;
    }
    if (code_point == 0xfffd ||
        (category >= UTF8PROC_CATEGORY_CC && category <= UTF8PROC_CATEGORY_CO))
        return;
    if (alone)
        end_word(splitter);
    if (rules->strip_accents && code_point >= 0x80)
        add_without_accents(splitter, code_point);
    else
        add_character(splitter, code_point);
    if (alone)
        end_word(splitter);
}

void wordpiece_split(struct token_list *out, const struct tokenizer *tokenizer, struct span text)
{
    struct wordpiece_splitter splitter = {.tokenizer = tokenizer, .out = out};

    while (text.length && out->count < out->limit)
        add_code_point(&splitter, text_next_code_point(&text));
    end_word(&splitter);
}
