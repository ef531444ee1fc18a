#include "encoder/checkpoint.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"

#include <math.h>
#include <string.h>

enum { LARGEST_SETTINGS_FILE = 64 * MIB, LARGEST_SIZE = 1 << 16, MOST_WORDS = 1 << 22 };

const char *const checkpoint_files[] = {
    "config.json",  "tokenizer.json",        "tokenizer_config.json",     "vocab.txt",
    "modules.json", "1_Pooling/config.json", "sentence_bert_config.json", "model.safetensors",
    NULL,
};

static const struct family families[] = {
    {"bert", "num_hidden_layers", "hidden_size", "num_attention_heads", "intermediate_size",
     "hidden_act", "encoder.layer", "attention.self.query", "attention.self.key",
     "attention.self.value", "attention.output.dense", "attention.output.LayerNorm",
     "intermediate.dense", "output.dense", "output.LayerNorm", 0, true, false},
    {"distilbert", "n_layers", "dim", "n_heads", "hidden_dim", "activation", "transformer.layer",
     "attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin", "sa_layer_norm",
     "ffn.lin1", "ffn.lin2", "output_layer_norm", 0, false, false},
    {"mpnet", "num_hidden_layers", "hidden_size", "num_attention_heads", "intermediate_size",
     "hidden_act", "encoder.layer", "attention.attn.q", "attention.attn.k", "attention.attn.v",
     "attention.attn.o", "attention.LayerNorm", "intermediate.dense", "output.dense",
     "output.LayerNorm", 2, false, true},
};

struct error *checkpoint_read_json(json_t **out, const struct checkpoint *checkpoint,
                                   const char *name)
{
    const char *path = path_join(checkpoint->arena, checkpoint->folder, name);
    struct span bytes, text;
    struct error *err =
        file_read_if_present(&bytes, checkpoint->arena, path, LARGEST_SETTINGS_FILE);

    *out = NULL;
    if (err || !bytes.data)
        return err;
    if (!(err = encoding_decode(&text, NULL, checkpoint->arena, bytes)))
        err = json_parse(out, checkpoint->arena, text);
    return error_context(err, "%s is damaged", path);
}

static struct error *unsupported(const struct checkpoint *checkpoint, const char *what,
                                 const char *value)
{
    return error_new(ERROR_INPUT,
                     "%s: its %s (%s) is not one that doxa runs; serve this model through an "
                     "embeddings address instead",
                     checkpoint->folder, what, value);
}

/* 0 unless it is a whole number from 1 to `largest`. */
static uint32_t size_setting(const json_t *object, const char *key, uint32_t largest)
{
    json_int_t value = json_integer_value(json_object_get(object, key));

    return value > 0 && value <= largest ? (uint32_t)value : 0;
}

static struct error *read_family(struct checkpoint *checkpoint)
{
    const char *type = text_or(json_get_text(checkpoint->config, "model_type"), "bert");
    const char *positions = json_get_text(checkpoint->config, "position_embedding_type");

    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_equal(type, families[i].model_type))
            checkpoint->family = &families[i];
    if (!checkpoint->family)
        return unsupported(checkpoint, "architecture", type);

    const char *activation = json_get_text(checkpoint->config, checkpoint->family->activation_key);

    if (activation && !text_equal(activation, "gelu"))
        return unsupported(checkpoint, "activation", activation);
    if (positions && !text_equal(positions, "absolute"))
        return unsupported(checkpoint, "kind of position embedding", positions);
    return NULL;
}

static struct error *read_shape(struct checkpoint *checkpoint)
{
    const struct family *family = checkpoint->family;
    const json_t *config = checkpoint->config;
    uint32_t positions = size_setting(config, "max_position_embeddings", LARGEST_SIZE);
    struct bert_shape *shape = &checkpoint->shape;

    *shape = (struct bert_shape){
        .layers = size_setting(config, family->layers_key, LARGEST_SIZE),
        .width = size_setting(config, family->width_key, LARGEST_SIZE),
        .heads = size_setting(config, family->heads_key, LARGEST_SIZE),
        .inner_width = size_setting(config, family->inner_width_key, LARGEST_SIZE),
        .longest = positions - (uint32_t)family->first_position,
        .words = size_setting(config, "vocab_size", MOST_WORDS),
        .distance_bias = family->has_distance_bias,
        .epsilon = (float)json_get_number(config, "layer_norm_eps", 1e-12),
    };
    if (!shape->layers || !shape->width || !shape->heads || !shape->inner_width || !shape->words ||
        positions < family->first_position + TILE_ROWS || !(shape->epsilon > 0))
        return error_new(ERROR_INPUT,
                         "%s/config.json is damaged: a size is missing or out of range",
                         checkpoint->folder);
    if (shape->width % BLOCK_INPUTS || shape->inner_width % BLOCK_INPUTS ||
        shape->width % (shape->heads * PANEL_COLUMNS))
        return unsupported(
            checkpoint, "shape",
            arena_printf(checkpoint->arena, "%u wide, with %u heads", shape->width, shape->heads));
    return NULL;
}

/* sentence-transformers' own limit comes first, then the tokenizer's. */
static struct error *read_longest(struct checkpoint *checkpoint)
{
    json_t *sentence, *tokenizer;
    struct error *err;

    if ((err = checkpoint_read_json(&sentence, checkpoint, "sentence_bert_config.json")) ||
        (err = checkpoint_read_json(&tokenizer, checkpoint, "tokenizer_config.json")))
        return err;

    uint32_t longest = size_setting(sentence, "max_seq_length", LARGEST_SIZE);

    if (!longest)
        longest = size_setting(tokenizer, "model_max_length", LARGEST_SIZE);
    if (longest >= TILE_ROWS && longest < checkpoint->shape.longest)
        checkpoint->shape.longest = longest;
    return NULL;
}

static struct error *check_modules(const struct checkpoint *checkpoint)
{
    json_t *modules, *module;
    struct error *err = checkpoint_read_json(&modules, checkpoint, "modules.json");
    size_t i;

    json_array_foreach (modules, i, module) {
        const char *type = text_or(json_get_text(module, "type"), "");

        if (!text_ends_with(type, ".Transformer") && !text_ends_with(type, ".Pooling") &&
            !text_ends_with(type, ".Normalize"))
            return unsupported(checkpoint, "module", type);
    }
    return err;
}

/* Older files set a flag for each mode, and newer ones name it. */
static const char *pooling_mode(struct arena *arena, json_t *pooling)
{
    struct strings modes = json_strings(arena, json_object_get(pooling, "pooling_mode"));
    const char *key;
    json_t *value;

    json_object_foreach (pooling, key, value)
        if (text_starts_with(key, "pooling_mode_") && json_is_true(value))
            ARRAY_PUSH(arena, &modes, key + strlen("pooling_mode_"));
    return modes.count ? strings_join(arena, &modes, " and ") : "mean";
}

static struct error *read_pooling(struct checkpoint *checkpoint)
{
    static const struct {
        const char *mode;
        enum bert_head head;
    } heads[] = {
        {"mean", HEAD_MEAN},
        {"mean_tokens", HEAD_MEAN},
        {"mean_sqrt_len_tokens", HEAD_MEAN},
        {"cls", HEAD_FIRST_TOKEN},
        {"cls_token", HEAD_FIRST_TOKEN},
        {"max", HEAD_MAX},
        {"max_tokens", HEAD_MAX},
    };
    json_t *pooling;
    struct error *err = checkpoint_read_json(&pooling, checkpoint, "1_Pooling/config.json");
    const char *mode = pooling_mode(checkpoint->arena, pooling);

    for (size_t i = 0; i < COUNT_OF(heads); i++)
        if (text_equal(mode, heads[i].mode)) {
            checkpoint->shape.head = heads[i].head;
            return err;
        }
    return unsupported(checkpoint, "pooling", mode);
}

static struct error *read_head(struct checkpoint *checkpoint)
{
    const json_t *config = checkpoint->config;
    struct strings classes =
        json_strings(checkpoint->arena, json_object_get(config, "architectures"));

    if (!strings_contain(&classes, "BertForSequenceClassification"))
        return read_pooling(checkpoint);
    if (json_object_size(json_object_get(config, "id2label")) != 1)
        return unsupported(checkpoint, "classifier", "it gives more than one score");
    checkpoint->shape.head = HEAD_SCORE;
    return NULL;
}

struct error *checkpoint_describe(struct checkpoint *out, struct arena *arena, const char *folder)
{
    struct error *err;

    *out = (struct checkpoint){.arena = arena, .folder = folder};
    if ((err = checkpoint_read_json(&out->config, out, "config.json")))
        return err;
    if (!out->config)
        return error_new(ERROR_MISSING, "%s holds no model: it has no config.json", folder);
    if ((err = read_family(out)) || (err = read_shape(out)) || (err = read_longest(out)) ||
        (err = check_modules(out)) || (err = read_head(out)))
        return err;
    return checkpoint_read_vocabulary(out);
}
