/* The network: tokens in, and for each sequence a pooled vector or a score out. */
#pragma once

#include "encoder/kernel.h"
#include "encoder/tokenizer.h"

enum bert_head { HEAD_MEAN, HEAD_FIRST_TOKEN, HEAD_MAX, HEAD_SCORE };

/* Holds no pointers, so that it can be stored. */
struct bert_shape {
    uint32_t layers, width, heads, inner_width;
    uint32_t longest;       /* sequence, in tokens */
    uint32_t words;         /* rows of the word table */
    uint32_t head;          /* an enum bert_head */
    uint32_t distance_bias; /* whether attention is biased by distance, as in MPNet */
    float epsilon;
};

struct bert_layer {
    struct matrix attention_in; /* queries, keys and values side by side */
    struct matrix attention_out, expand, contract;
    struct norm attention_norm, output_norm;
};

/* The word table is most of a model and a text reads little of it, so each row has a checksum. */
struct bert_word {
    uint64_t checksum;
    float values[];
};

struct bert {
    struct bert_shape shape;
    struct tokenizer tokenizer;
    char *words;
    float *positions, *segments; /* [longest][width] and [2][width] */
    float *distance_bias;        /* [heads][2 * longest], with distance 0 at `longest` */
    struct norm embedding_norm;
    struct bert_layer *layers;
    float *pooler, *pooler_bias, *classifier, *classifier_bias; /* for HEAD_SCORE */
};

size_t bert_word_size(const struct bert_shape *shape);
struct bert_word *bert_word(const struct bert *model, uint32_t id);
uint64_t bert_word_checksum(const struct bert *model, uint32_t id);
/* How many floats a sequence gives. */
size_t bert_output_size(const struct bert *model);

/* Sequences that go through the layers together. For one thread. */
struct bert_batch;

struct bert_batch *bert_batch_new(struct arena *arena, const struct bert *model,
                                  const struct kernel *kernel);
/* Queues a sequence, whose second segment starts at `split`. Its result reaches `out` by the end of
 * the next flush, and does not depend on its companions. False if the word table is damaged. */
bool bert_batch_add(struct bert_batch *batch, float *out, const uint32_t *tokens, size_t length,
                    size_t split);
void bert_batch_flush(struct bert_batch *batch);
