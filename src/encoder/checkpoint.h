/* A model as its makers publish it: a folder of configuration, vocabulary and weights. */
#pragma once

#include "base/hash.h"
#include "encoder/bert.h"
#include "encoder/safetensors.h"

/* How one architecture names its settings and tensors. */
struct family;

struct checkpoint {
    struct arena *arena;
    const char *folder;
    const struct family *family;
    json_t *config;
    struct bert_shape shape;
    struct tokenizer_source vocabulary;
    struct safetensors weights;
    uint8_t digest[HASH_BYTES]; /* of all that decides a vector */
};

/* Every file that is read, ending in NULL. A model needs the first and the last, and a vocabulary.
 */
extern const char *const checkpoint_files[];

/* Reads the settings and the vocabulary, and refuses a model that cannot be run. */
struct error *checkpoint_describe(struct checkpoint *out, struct arena *arena, const char *folder);
/* Then opens the weights, and checks that they are whole. */
struct error *checkpoint_open_weights(struct checkpoint *checkpoint);
/* Then fills a zeroed model of the checkpoint's shape. */
struct error *checkpoint_load(const struct checkpoint *checkpoint, const struct bert *model);

/* The rest is for the files that implement this one. */

struct family {
    const char *model_type;
    const char *layers_key, *width_key, *heads_key, *inner_width_key, *activation_key;
    const char *layer; /* each of the names after it follows this and the layer's number */
    const char *query, *key, *value, *attention_out, *attention_norm;
    const char *expand, *contract, *output_norm;
    size_t first_position;
    bool has_segments, has_distance_bias;
};

/* NULL, without an error, if the folder has no such file. */
struct error *checkpoint_read_json(json_t **out, const struct checkpoint *checkpoint,
                                   const char *name);
struct error *checkpoint_read_vocabulary(struct checkpoint *checkpoint);
