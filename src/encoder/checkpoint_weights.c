#include "encoder/checkpoint.h"

#include "base/path.h"
#include "encoder/hub.h"
#include "encoder/mapping.h"

#include <math.h>
#include <string.h>

/* MPNet's: half of the buckets for each direction, exact up to 8 tokens, and logarithmic to 128. */
enum { DISTANCE_BUCKETS = 32, EXACT_DISTANCES = 8, FARTHEST_DISTANCE = 128 };

/* Keeps its first error, after which reading does nothing. */
struct checkpoint_weights_loader {
    const struct checkpoint *checkpoint;
    struct arena *arena;
    struct error *err;
};

static const char *weights_path(const struct checkpoint *checkpoint)
{
    return path_join(checkpoint->arena, checkpoint->folder, "model.safetensors");
}

static void take_digest(struct checkpoint *checkpoint, const uint8_t weights[HASH_BYTES])
{
    const struct tokenizer_source *vocabulary = &checkpoint->vocabulary;
    struct buffer parts = buffer_new(checkpoint->arena);

    buffer_add(&parts, (const char *)weights, HASH_BYTES);
    buffer_add(&parts, (const char *)&checkpoint->shape, sizeof checkpoint->shape);
    buffer_add(&parts, (const char *)&vocabulary->rules, offsetof(struct tokenizer_rules, unigram));
    buffer_add_text(&parts, strings_join(checkpoint->arena, &vocabulary->pieces, "\n"));
    if (vocabulary->scores.count) {
        buffer_add(&parts, (const char *)vocabulary->scores.items,
                   vocabulary->scores.count * sizeof(double));
        buffer_add_span(&parts, vocabulary->character_map);
    }
    hash_sha256(checkpoint->digest, buffer_span(&parts));
}

/* So that a damaged config.json cannot ask for more memory than the weights could fill. */
static bool could_hold(struct span bytes, const struct bert_shape *shape)
{
    double width = shape->width;
    double layer = width * (4 * width + 2.0 * shape->inner_width);
    double count = shape->layers * layer + width * (shape->words + shape->longest);

    return count * sizeof(uint16_t) <= (double)bytes.length;
}

struct error *checkpoint_open_weights(struct checkpoint *checkpoint)
{
    struct arena *arena = checkpoint->arena;
    const char *path = weights_path(checkpoint);
    uint8_t digest[HASH_BYTES];
    struct span bytes;
    struct error *err;

    if ((err = hub_check_folder(arena, checkpoint->folder)) ||
        (err = mapping_open(&bytes, arena, path)) ||
        (err = error_context(safetensors_parse(&checkpoint->weights, arena, bytes), "%s", path)))
        return err;
    if (!could_hold(bytes, &checkpoint->shape))
        return error_new(ERROR_INPUT, "%s: too small for the model that config.json describes",
                         path);
    hash_sha256(digest, bytes);
    take_digest(checkpoint, digest);
    return NULL;
}

/* A model that was saved with a head has its type before each name. */
static const char *full_name(const struct checkpoint_weights_loader *loader, const char *name,
                             const char *part)
{
    const char *bare = arena_printf(loader->arena, "%s.%s", name, part);
    const char *prefixed =
        arena_printf(loader->arena, "%s.%s", loader->checkpoint->family->model_type, bare);

    return safetensors_has(&loader->checkpoint->weights, prefixed) ? prefixed : bare;
}

static void read_into(float *out, struct checkpoint_weights_loader *loader, const char *name,
                      const char *part, size_t rows, size_t columns)
{
    if (!loader->err)
        loader->err = safetensors_read(out, &loader->checkpoint->weights,
                                       full_name(loader, name, part), rows, columns);
}

static float *read_weight(struct checkpoint_weights_loader *loader, const char *name, size_t rows,
                          size_t columns)
{
    float *values = arena_array(loader->arena, rows * columns, sizeof(float));

    read_into(values, loader, name, "weight", rows, columns);
    return values;
}

/* The first BERT checkpoints say gamma and beta. */
static void read_norm(struct norm norm, struct checkpoint_weights_loader *loader, const char *name)
{
    bool old = safetensors_has(&loader->checkpoint->weights, full_name(loader, name, "gamma"));

    read_into(norm.gain, loader, name, old ? "gamma" : "weight", 1,
              loader->checkpoint->shape.width);
    read_into(norm.bias, loader, name, old ? "beta" : "bias", 1, loader->checkpoint->shape.width);
}

/* Fills `count` outputs of the matrix from `first` on, multiplied by `scale`. */
static void read_columns(const struct matrix *matrix, struct checkpoint_weights_loader *loader,
                         const char *name, size_t first, size_t count, float scale)
{
    float *weights = read_weight(loader, name, count, matrix->inputs);

    read_into(matrix->bias + first, loader, name, "bias", 1, count);
    for (size_t column = 0; column < count && !loader->err; column++, weights += matrix->inputs) {
        for (size_t i = 0; i < matrix->inputs; i++)
            weights[i] *= scale;
        matrix->bias[first + column] *= scale;
        matrix_set_column(matrix, first + column, weights);
    }
}

static const char *in_layer(const struct checkpoint_weights_loader *loader, size_t number,
                            const char *name)
{
    return arena_printf(loader->arena, "%s.%zu.%s", loader->checkpoint->family->layer, number,
                        name);
}

static void read_layer(const struct bert *model, struct checkpoint_weights_loader *loader,
                       size_t at)
{
    const struct family *names = loader->checkpoint->family;
    const struct bert_layer *layer = &model->layers[at];
    size_t width = model->shape.width;
    float query_scale = sqrtf((float)model->shape.heads / (float)width);

    read_columns(&layer->attention_in, loader, in_layer(loader, at, names->query), 0, width,
                 query_scale);
    read_columns(&layer->attention_in, loader, in_layer(loader, at, names->key), width, width, 1);
    read_columns(&layer->attention_in, loader, in_layer(loader, at, names->value), 2 * width, width,
                 1);
    read_columns(&layer->attention_out, loader, in_layer(loader, at, names->attention_out), 0,
                 width, 1);
    read_norm(layer->attention_norm, loader, in_layer(loader, at, names->attention_norm));
    read_columns(&layer->expand, loader, in_layer(loader, at, names->expand), 0,
                 model->shape.inner_width, 1);
    read_columns(&layer->contract, loader, in_layer(loader, at, names->contract), 0, width, 1);
    read_norm(layer->output_norm, loader, in_layer(loader, at, names->output_norm));
}

/* The table may be hundreds of megabytes, so it is read into its own place and spread out there,
 * from the last row back, to make room for the checksums. */
static void read_words(const struct bert *model, struct checkpoint_weights_loader *loader)
{
    size_t width = model->shape.width;
    float *packed = (void *)model->words;

    read_into(packed, loader, "embeddings.word_embeddings", "weight", model->shape.words, width);
    for (uint32_t id = model->shape.words; id--;) {
        memmove(bert_word(model, id)->values, packed + id * width, width * sizeof *packed);
        bert_word(model, id)->checksum = bert_word_checksum(model, id);
    }
}

static void read_embeddings(const struct bert *model, struct checkpoint_weights_loader *loader)
{
    const struct checkpoint *checkpoint = loader->checkpoint;
    size_t width = model->shape.width, row_size = width * sizeof(float);
    size_t position_count =
        (size_t)json_get_number(checkpoint->config, "max_position_embeddings", 0);
    const float *positions =
        read_weight(loader, "embeddings.position_embeddings", position_count, width);

    read_words(model, loader);
    memcpy(model->positions, positions + checkpoint->family->first_position * width,
           model->shape.longest * row_size);
    if (checkpoint->family->has_segments)
        read_into(model->segments, loader, "embeddings.token_type_embeddings", "weight",
                  json_get_number(checkpoint->config, "type_vocab_size", 2) == 1 ? 1 : 2, width);
    read_norm(model->embedding_norm, loader, "embeddings.LayerNorm");
}

static size_t distance_bucket(size_t distance)
{
    size_t last = DISTANCE_BUCKETS / 2 - 1;

    if (distance < EXACT_DISTANCES)
        return distance;

    double share = log2((double)distance / (double)EXACT_DISTANCES) /
                   log2((double)FARTHEST_DISTANCE / (double)EXACT_DISTANCES);
    size_t bucket = EXACT_DISTANCES + (size_t)(share * (double)(last + 1 - EXACT_DISTANCES));

    return bucket < last ? bucket : last;
}

static void read_distance_bias(const struct bert *model, struct checkpoint_weights_loader *loader)
{
    size_t heads = model->shape.heads, longest = model->shape.longest;
    const float *table =
        read_weight(loader, "encoder.relative_attention_bias", DISTANCE_BUCKETS, heads);

    for (size_t at = 0; at < 2 * longest; at++) {
        size_t bucket = at > longest ? DISTANCE_BUCKETS / 2 + distance_bucket(at - longest)
                                     : distance_bucket(longest - at);

        for (size_t head = 0; head < heads; head++)
            model->distance_bias[head * 2 * longest + at] = table[bucket * heads + head];
    }
}

static void read_classifier(const struct bert *model, struct checkpoint_weights_loader *loader)
{
    size_t width = model->shape.width;

    read_into(model->pooler, loader, "pooler.dense", "weight", width, width);
    read_into(model->pooler_bias, loader, "pooler.dense", "bias", 1, width);
    read_into(model->classifier, loader, "classifier", "weight", 1, width);
    read_into(model->classifier_bias, loader, "classifier", "bias", 1, 1);
}

struct error *checkpoint_load(const struct checkpoint *checkpoint, const struct bert *model)
{
    struct checkpoint_weights_loader loader = {checkpoint, arena_new(), NULL};

    tokenizer_fill(&model->tokenizer, &checkpoint->vocabulary);
    read_embeddings(model, &loader);
    if (model->shape.distance_bias)
        read_distance_bias(model, &loader);
    if (model->shape.head == HEAD_SCORE)
        read_classifier(model, &loader);
    for (size_t at = 0; at < model->shape.layers; at++) {
        arena_free(loader.arena);
        loader.arena = arena_new();
        read_layer(model, &loader, at);
    }
    arena_free(loader.arena);
    return error_context(loader.err, "%s", weights_path(checkpoint));
}
