/* The vocabulary comes from tokenizer.json, or from vocab.txt in older models. */
#include "encoder/checkpoint.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"

#include <string.h>

enum { LARGEST_VOCABULARY = 64 * MIB };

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
        ARRAY_PUSH(arena, &checkpoint->pieces, span_copy(arena, line));
    return NULL;
}

static bool place_piece(struct checkpoint *checkpoint, const char *piece, const json_t *number)
{
    json_int_t id = json_integer_value(number);

    if (!piece || !json_is_integer(number) || id < 0 || id >= checkpoint->shape.words)
        return false;
    while (checkpoint->pieces.count <= (size_t)id)
        ARRAY_PUSH(checkpoint->arena, &checkpoint->pieces, "");
    checkpoint->pieces.items[id] = piece;
    return true;
}

static void add_literal(struct wordpiece_rules *rules, uint32_t id)
{
    for (uint32_t i = 0; i < rules->literal_count; i++)
        if (rules->literals[i] == id)
            return;
    if (rules->literal_count < WORDPIECE_LITERALS)
        rules->literals[rules->literal_count++] = id;
}

static struct error *read_tokenizer(struct checkpoint *checkpoint, const json_t *tokenizer)
{
    const json_t *model = json_object_get(tokenizer, "model");
    const char *type = text_or(json_get_text(model, "type"), "WordPiece"), *piece;
    json_t *vocabulary = json_object_get(model, "vocab"), *value;
    const json_t *added = json_object_get(tokenizer, "added_tokens");
    bool fits = true;
    size_t i;

    if (!text_equal(type, "WordPiece") || !json_is_object(vocabulary) ||
        json_array_size(added) > WORDPIECE_LITERALS)
        return error_new(ERROR_INPUT,
                         "%s: its tokenizer is not plain WordPiece; serve this model through an "
                         "embeddings address instead",
                         checkpoint->folder);
    json_object_foreach (vocabulary, piece, value)
        fits &= place_piece(checkpoint, piece, value);
    json_array_foreach (added, i, value) {
        const json_t *id = json_object_get(value, "id");

        fits &= place_piece(checkpoint, json_get_text(value, "content"), id);
        add_literal(&checkpoint->rules, (uint32_t)json_integer_value(id));
    }
    return fits ? NULL
                : error_new(ERROR_INPUT, "%s/tokenizer.json is damaged: an id is out of range",
                            checkpoint->folder);
}

/* A special token is named by a string, or by an object that holds one. */
static bool find_special(uint32_t *out, struct checkpoint *checkpoint, const json_t *settings,
                         const char *key, const char *usual)
{
    const char *piece =
        text_or(json_get_text(settings, key),
                text_or(json_get_text(json_object_get(settings, key), "content"), usual));

    for (*out = 0; *out < checkpoint->pieces.count; ++*out)
        if (text_equal(checkpoint->pieces.items[*out], piece)) {
            add_literal(&checkpoint->rules, *out);
            return true;
        }
    return false;
}

static struct error *read_rules(struct checkpoint *checkpoint, const json_t *settings,
                                const json_t *normalizer)
{
    struct wordpiece_rules *rules = &checkpoint->rules;
    uint32_t unused;

    rules->lowercase =
        json_get_flag(settings, "do_lower_case", json_get_flag(normalizer, "lowercase", true));
    rules->strip_accents = json_get_flag(
        settings, "strip_accents", json_get_flag(normalizer, "strip_accents", rules->lowercase));
    rules->split_ideographs =
        json_get_flag(settings, "tokenize_chinese_chars",
                      json_get_flag(normalizer, "handle_chinese_chars", true));
    rules->piece_count = (uint32_t)checkpoint->pieces.count;
    ARRAY_EACH (piece, &checkpoint->pieces)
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
