/* The vocabulary comes from tokenizer.json, or from vocab.txt in older models. */
#include "encoder/checkpoint.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"

#include <nettle/base64.h>
#include <string.h>

enum { LARGEST_VOCABULARY = 64 * MIB, LONGEST_PIECE = 256 };

static struct error *read_lines(struct checkpoint *checkpoint)
{
    struct arena *arena = checkpoint->arena;
    const char *path = path_join(arena, checkpoint->folder, "vocab.txt");
    struct span bytes, text, line;
    struct error *err;

    if ((err = file_read(&bytes, arena, path, LARGEST_VOCABULARY)) ||
        (err = error_context(encoding_decode(&text, NULL, arena, bytes), "%s is damaged", path)))
        return err;
    while (span_next_line(&line, &text))
        ARRAY_PUSH(arena, &checkpoint->vocabulary.pieces, span_copy(arena, line));
    return NULL;
}

static bool place_piece(struct checkpoint *checkpoint, const char *piece, const json_t *number)
{
    json_int_t id = json_integer_value(number);

    if (!piece || !json_is_integer(number) || id < 0 || id >= checkpoint->shape.words)
        return false;
    while (checkpoint->vocabulary.pieces.count <= (size_t)id)
        ARRAY_PUSH(checkpoint->arena, &checkpoint->vocabulary.pieces, "");
    checkpoint->vocabulary.pieces.items[id] = piece;
    return true;
}

static void add_literal(struct tokenizer_rules *rules, uint32_t id)
{
    for (uint32_t i = 0; i < rules->literal_count; i++)
        if (rules->literals[i] == id)
            return;
    if (rules->literal_count < TOKENIZER_LITERALS)
        rules->literals[rules->literal_count++] = id;
}

static struct error *unsupported(const struct checkpoint *checkpoint)
{
    return error_new(ERROR_INPUT,
                     "%s: its tokenizer is neither plain WordPiece nor plain SentencePiece "
                     "Unigram; serve this model through an embeddings address instead",
                     checkpoint->folder);
}

static struct error *damaged(const struct checkpoint *checkpoint, const char *cause)
{
    return error_new(ERROR_INPUT, "%s/tokenizer.json is damaged: %s", checkpoint->folder, cause);
}

static struct error *read_wordpiece(struct checkpoint *checkpoint, json_t *vocabulary)
{
    const char *piece;
    json_t *id;

    if (!json_is_object(vocabulary))
        return unsupported(checkpoint);
    json_object_foreach (vocabulary, piece, id)
        if (!place_piece(checkpoint, piece, id))
            return damaged(checkpoint, "an id is out of range");
    return NULL;
}

/* Whether the steps before the model are exactly those that unigram.c takes. */
static bool has_plain_unigram_steps(const json_t *tokenizer)
{
    const json_t *steps =
        json_object_get(json_object_get(tokenizer, "pre_tokenizer"), "pretokenizers");
    const json_t *marking = json_array_get(steps, 1);

    return text_equal(json_get_text(json_object_get(tokenizer, "normalizer"), "type"),
                      "Precompiled") &&
           json_array_size(steps) == 2 &&
           text_equal(json_get_text(json_array_get(steps, 0), "type"), "WhitespaceSplit") &&
           text_equal(json_get_text(marking, "type"), "Metaspace") &&
           text_equal(json_get_text(marking, "replacement"), "\u2581") &&
           text_equal(text_or(json_get_text(marking, "prepend_scheme"), "always"), "always") &&
           json_get_flag(marking, "add_prefix_space", true) &&
           json_get_flag(marking, "split", true) &&
           !json_get_flag(json_object_get(tokenizer, "model"), "byte_fallback", false);
}

/* In base 64: the trie's size in four bytes, the trie, and the texts that it points to. */
static bool read_character_map(struct checkpoint *checkpoint, struct span encoded)
{
    struct tokenizer_source *vocabulary = &checkpoint->vocabulary;
    size_t length = BASE64_DECODE_LENGTH(encoded.length), trie_size = 0;
    uint8_t *bytes = arena_alloc(checkpoint->arena, length);
    struct base64_decode_ctx state;

    base64_decode_init(&state);
    if (!base64_decode_update(&state, &length, bytes, encoded.length, encoded.data) ||
        !base64_decode_final(&state) || length < sizeof(uint32_t))
        return false;
    for (size_t i = sizeof(uint32_t); i--;)
        trie_size = trie_size << 8 | bytes[i];
    length -= sizeof(uint32_t);
    if (!trie_size || trie_size % sizeof(uint32_t) || trie_size > length)
        return false;
    vocabulary->character_map = (struct span){(const char *)bytes + sizeof(uint32_t), length};
    vocabulary->rules.unigram.trie_count = (uint32_t)(trie_size / sizeof(uint32_t));
    vocabulary->rules.unigram.rewritten_size = (uint32_t)(length - trie_size);
    return true;
}

static struct error *read_unigram(struct checkpoint *checkpoint, const json_t *tokenizer,
                                  const json_t *entries)
{
    struct tokenizer_source *vocabulary = &checkpoint->vocabulary;
    const json_t *normalizer = json_object_get(tokenizer, "normalizer"), *entry;
    size_t i;

    if (!has_plain_unigram_steps(tokenizer) || !json_array_size(entries))
        return unsupported(checkpoint);
    if (!read_character_map(checkpoint, span_of(json_get_text(normalizer, "precompiled_charsmap"))))
        return damaged(checkpoint, "its character map cannot be read");
    json_array_foreach (entries, i, entry) {
        struct span piece = span_of(json_string_value(json_array_get(entry, 0)));
        const json_t *score = json_array_get(entry, 1);

        if (!piece.length || piece.length > LONGEST_PIECE || !json_is_number(score))
            return damaged(checkpoint, "a piece lacks its text or its score");
        ARRAY_PUSH(checkpoint->arena, &vocabulary->pieces, piece.data);
        ARRAY_PUSH(checkpoint->arena, &vocabulary->scores, json_number_value(score));
        if (piece.length > vocabulary->rules.unigram.longest_piece)
            vocabulary->rules.unigram.longest_piece = (uint32_t)piece.length;
    }
    return NULL;
}

static struct error *read_tokenizer(struct checkpoint *checkpoint, const json_t *tokenizer)
{
    const json_t *model = json_object_get(tokenizer, "model");
    const char *type = text_or(json_get_text(model, "type"), "WordPiece");
    const json_t *added = json_object_get(tokenizer, "added_tokens"), *token;
    struct tokenizer_source *vocabulary = &checkpoint->vocabulary;
    struct error *err;
    size_t i;

    if (text_equal(type, "WordPiece"))
        err = read_wordpiece(checkpoint, json_object_get(model, "vocab"));
    else if (text_equal(type, "Unigram"))
        err = read_unigram(checkpoint, tokenizer, json_object_get(model, "vocab"));
    else
        err = unsupported(checkpoint);
    if (err)
        return err;
    if (json_array_size(added) > TOKENIZER_LITERALS)
        return unsupported(checkpoint);
    json_array_foreach (added, i, token) {
        const json_t *id = json_object_get(token, "id");

        if (!place_piece(checkpoint, json_get_text(token, "content"), id))
            return damaged(checkpoint, "an id is out of range");
        add_literal(&vocabulary->rules, (uint32_t)json_integer_value(id));
    }
    if (vocabulary->scores.count && vocabulary->scores.count != vocabulary->pieces.count)
        return unsupported(checkpoint);
    return NULL;
}

/* A special token is named by a string, or by an object that holds one. */
static bool find_special(uint32_t *out, struct checkpoint *checkpoint, const json_t *settings,
                         const char *key, const char *usual)
{
    const char *piece =
        text_or(json_get_text(settings, key),
                text_or(json_get_text(json_object_get(settings, key), "content"), usual));

    for (*out = 0; *out < checkpoint->vocabulary.pieces.count; ++*out)
        if (text_equal(checkpoint->vocabulary.pieces.items[*out], piece)) {
            add_literal(&checkpoint->vocabulary.rules, *out);
            return true;
        }
    return false;
}

static struct error *read_rules(struct checkpoint *checkpoint, const json_t *settings,
                                const json_t *normalizer)
{
    struct tokenizer_rules *rules = &checkpoint->vocabulary.rules;
    uint32_t unused;

    rules->lowercase =
        json_get_flag(settings, "do_lower_case", json_get_flag(normalizer, "lowercase", true));
    rules->strip_accents = json_get_flag(
        settings, "strip_accents", json_get_flag(normalizer, "strip_accents", rules->lowercase));
    rules->split_ideographs =
        json_get_flag(settings, "tokenize_chinese_chars",
                      json_get_flag(normalizer, "handle_chinese_chars", true));
    rules->piece_count = (uint32_t)checkpoint->vocabulary.pieces.count;
    ARRAY_EACH (piece, &checkpoint->vocabulary.pieces)
        rules->text_size += (uint32_t)strlen(*piece);
    find_special(&unused, checkpoint, settings, "pad_token", "[PAD]");
    find_special(&unused, checkpoint, settings, "mask_token", "[MASK]");
    if (!find_special(&rules->unknown, checkpoint, settings, "unk_token", "[UNK]") ||
        !find_special(&rules->opening, checkpoint, settings, "cls_token", "[CLS]") ||
        !find_special(&rules->separator, checkpoint, settings, "sep_token", "[SEP]") ||
        rules->piece_count > checkpoint->shape.words)
        return error_new(ERROR_INPUT, "%s: the vocabulary is damaged, or is another model's",
                         checkpoint->folder);
    return NULL;
}

struct error *checkpoint_read_vocabulary(struct checkpoint *checkpoint)
{
    json_t *tokenizer, *settings;
    struct error *err;

    if ((err = checkpoint_read_json(&tokenizer, checkpoint, "tokenizer.json")) ||
        (err = checkpoint_read_json(&settings, checkpoint, "tokenizer_config.json")) ||
        (err = tokenizer ? read_tokenizer(checkpoint, tokenizer) : read_lines(checkpoint)))
        return err;
    return read_rules(checkpoint, settings, json_object_get(tokenizer, "normalizer"));
}
