#include "encoder/tokenizer.h"

#include "base/hash.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* How much less likely than the rarest piece SentencePiece takes an unknown character to be. */
static const double UNKNOWN_PENALTY = 10;

static bool is_unigram(const struct tokenizer_rules *rules)
{
    return rules->unigram.longest_piece > 0;
}

/* A power of two, at least twice the number of pieces. */
static size_t slot_count(const struct tokenizer_rules *rules)
{
    if (rules->piece_count < 2)
        return 2;
    return (size_t)1 << (64 - __builtin_clzll(2ULL * rules->piece_count - 1));
}

static size_t score_count(const struct tokenizer_rules *rules)
{
    return is_unigram(rules) ? (size_t)rules->piece_count + 1 : 0;
}

size_t tokenizer_size(const struct tokenizer_rules *rules)
{
    size_t words = slot_count(rules) + rules->piece_count + 1 + rules->unigram.trie_count;

    return score_count(rules) * sizeof(double) + words * sizeof(uint32_t) + rules->text_size +
           rules->unigram.rewritten_size;
}

struct tokenizer tokenizer_at(void *block, const struct tokenizer_rules *rules)
{
    struct tokenizer tokenizer = {.rules = *rules, .scores = block};

    tokenizer.slots = (void *)(tokenizer.scores + score_count(rules));
    tokenizer.starts = tokenizer.slots + slot_count(rules);
    tokenizer.trie = tokenizer.starts + rules->piece_count + 1;
    tokenizer.rewritten = (char *)(tokenizer.trie + rules->unigram.trie_count);
    tokenizer.text = tokenizer.rewritten + rules->unigram.rewritten_size;
    return tokenizer;
}

static struct span piece_text(const struct tokenizer *tokenizer, uint32_t id)
{
    return (struct span){tokenizer->text + tokenizer->starts[id],
                         tokenizer->starts[id + 1] - tokenizer->starts[id]};
}

/* The slot that holds the piece, or the empty one where it belongs. */
static uint32_t *find_slot(const struct tokenizer *tokenizer, struct span piece)
{
    size_t mask = slot_count(&tokenizer->rules) - 1;

    for (size_t at = hash_quick(piece, 0);; at++) {
        uint32_t *slot = &tokenizer->slots[at & mask];

        if (!*slot || span_equal(piece_text(tokenizer, *slot - 1), piece))
            return slot;
    }
}

bool tokenizer_find(uint32_t *out, const struct tokenizer *tokenizer, struct span piece)
{
    uint32_t slot = *find_slot(tokenizer, piece);

    *out = slot - 1;
    return slot != 0;
}

static void fill_unigram(const struct tokenizer *tokenizer, const struct tokenizer_source *source)
{
    const uint8_t *bytes = (const uint8_t *)source->character_map.data;
    double least = 0;

    assert(source->scores.count == source->pieces.count);
    for (size_t id = 0; id < source->scores.count; id++) {
        tokenizer->scores[id] = source->scores.items[id];
        least = fmin(least, tokenizer->scores[id]);
    }
    tokenizer->scores[source->scores.count] = least - UNKNOWN_PENALTY;
    for (size_t i = 0; i < source->rules.unigram.trie_count; i++, bytes += sizeof(uint32_t))
        tokenizer->trie[i] = (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 |
                             (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    memcpy(tokenizer->rewritten, bytes, source->rules.unigram.rewritten_size);
}

void tokenizer_fill(const struct tokenizer *tokenizer, const struct tokenizer_source *source)
{
    for (uint32_t id = 0; id < source->pieces.count; id++) {
        struct span piece = span_of(source->pieces.items[id]);

        memcpy(tokenizer->text + tokenizer->starts[id], piece.data, piece.length);
        tokenizer->starts[id + 1] = tokenizer->starts[id] + (uint32_t)piece.length;
        *find_slot(tokenizer, piece) = id + 1;
    }
    if (is_unigram(&source->rules))
        fill_unigram(tokenizer, source);
}

void token_list_add(struct token_list *list, uint32_t id)
{
    if (list->count < list->limit)
        list->ids[list->count++] = id;
}

/* Where the text's first literal starts, and its id; the text's length if it has none. */
static size_t find_literal(uint32_t *id, const struct tokenizer *tokenizer, struct span text)
{
    for (size_t at = 0; at < text.length; at++) {
        for (uint32_t i = 0; i < tokenizer->rules.literal_count; i++) {
            struct span literal = piece_text(tokenizer, tokenizer->rules.literals[i]);

            if (literal.length && literal.length <= text.length - at &&
                *literal.data == text.data[at] &&
                memcmp(literal.data, text.data + at, literal.length) == 0) {
                *id = tokenizer->rules.literals[i];
                return at;
            }
        }
    }
    return text.length;
}

size_t tokenizer_split(uint32_t *out, size_t limit, const struct tokenizer *tokenizer,
                       struct span text)
{
    struct token_list list = {.limit = limit};

    list.ids = out;
    while (text.length && list.count < limit) {
        uint32_t literal = 0;
        size_t end = find_literal(&literal, tokenizer, text);

        if (is_unigram(&tokenizer->rules))
            unigram_split(&list, tokenizer, span_slice(text, 0, end));
        else
            wordpiece_split(&list, tokenizer, span_slice(text, 0, end));
        if (end == text.length)
            break;
        token_list_add(&list, literal);
        text = span_slice(text, end + piece_text(tokenizer, literal).length, text.length);
    }
    return list.count;
}
