#include "encoder/wordpiece.h"

#include "base/hash.h"

#include <string.h>
#include <utf8proc.h>

enum {
    LONGEST_WORD = 100, /* in characters; a longer one is unknown */
    MARK_LENGTH = 2,    /* of the ## before a piece that continues a word */
    NO_PIECE = -1,
};

struct wordpiece_splitter {
    const struct wordpiece *table;
    uint32_t *out;
    size_t count, limit;
    size_t characters, length; /* of the word so far */
    char marked[MARK_LENGTH + 4 * LONGEST_WORD];
};

size_t wordpiece_slot_count(const struct wordpiece_rules *rules)
{
    size_t count = 2;

    while (count < 2 * (size_t)rules->piece_count)
        count *= 2;
    return count;
}

static struct span piece_text(const struct wordpiece *table, uint32_t id)
{
    return (struct span){table->text + table->starts[id],
                         table->starts[id + 1] - table->starts[id]};
}

/* The slot that holds the piece, or the empty one where it belongs. */
static uint32_t *find_slot(const struct wordpiece *table, size_t slot_count, struct span piece)
{
    for (size_t at = hash_quick(piece, 0);; at++) {
        uint32_t *slot = &table->slots[at & (slot_count - 1)];

        if (!*slot || span_equal(piece_text(table, *slot - 1), piece))
            return slot;
    }
}

void wordpiece_fill(const struct wordpiece *table, const struct strings *pieces)
{
    size_t slot_count = wordpiece_slot_count(&table->rules);

    for (uint32_t id = 0; id < pieces->count; id++) {
        struct span piece = span_of(pieces->items[id]);

        memcpy(table->text + table->starts[id], piece.data, piece.length);
        table->starts[id + 1] = table->starts[id] + (uint32_t)piece.length;
        *find_slot(table, slot_count, piece) = id + 1;
    }
}

static void emit(struct wordpiece_splitter *splitter, uint32_t id)
{
    if (splitter->count < splitter->limit)
        splitter->out[splitter->count++] = id;
}

/* Takes the longest piece that starts at `*at`. The mark overwrites letters already taken. */
static int64_t take_piece(struct wordpiece_splitter *splitter, size_t *at)
{
    size_t slot_count = wordpiece_slot_count(&splitter->table->rules);
    char *word = splitter->marked + MARK_LENGTH;
    char *start = *at ? memset(word + *at - MARK_LENGTH, '#', MARK_LENGTH) : word;

    for (size_t end = splitter->length; end > *at; end--) {
        uint32_t found = *find_slot(splitter->table, slot_count,
                                    (struct span){start, (size_t)(word + end - start)});

        if (found) {
            *at = end;
            return found - 1;
        }
    }
    return NO_PIECE;
}

static void end_word(struct wordpiece_splitter *splitter)
{
    size_t first = splitter->count;

    for (size_t at = 0; at < splitter->length;) {
        int64_t id = splitter->characters > LONGEST_WORD ? NO_PIECE : take_piece(splitter, &at);

        if (id == NO_PIECE) {
            splitter->count = first;
            emit(splitter, splitter->table->rules.unknown);
            break;
        }
        emit(splitter, (uint32_t)id);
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

    if (splitter->table->rules.lowercase)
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
    const struct wordpiece_rules *rules = &splitter->table->rules;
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

static bool take_literal(struct wordpiece_splitter *splitter, struct span *rest)
{
    const struct wordpiece_rules *rules = &splitter->table->rules;

    for (uint32_t i = 0; i < rules->literal_count; i++) {
        struct span literal = piece_text(splitter->table, rules->literals[i]);

        if (literal.length && literal.length <= rest->length && *literal.data == *rest->data &&
            memcmp(literal.data, rest->data, literal.length) == 0) {
            end_word(splitter);
            emit(splitter, rules->literals[i]);
            *rest = span_slice(*rest, literal.length, rest->length);
            return true;
        }
    }
    return false;
}

size_t wordpiece_split(uint32_t *out, size_t limit, const struct wordpiece *table, struct span text)
{
    struct wordpiece_splitter splitter = {.table = table, .limit = limit};

    splitter.out = out;
    while (text.length && splitter.count < limit)
        if (!take_literal(&splitter, &text))
            add_code_point(&splitter, text_next_code_point(&text));
    end_word(&splitter);
    return splitter.count;
}
