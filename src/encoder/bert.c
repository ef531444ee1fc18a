#include "encoder/bert.h"

#include "encoder/mapping.h"

#include <math.h>
#include <string.h>

enum {
    /* Enough rows to pay for reading the weights, and few enough to stay in the second cache. */
    BATCH_ROWS = 48,
    CACHE_LINE = 64,
};

struct sequence {
    float *out;
    size_t start, length;
};

struct bert_batch {
    const struct bert *model;
    const struct kernel *kernel;
    struct sequence sequences[BATCH_ROWS];
    size_t count, rows;
    float *states, *projected, *attended; /* a row for each token */
    float *inner, *update, *scratch;      /* BATCH_ROWS rows */
    float *head_scratch;
};

size_t bert_word_size(const struct bert_shape *shape)
{
    return sizeof(struct bert_word) + shape->width * sizeof(float);
}

struct bert_word *bert_word(const struct bert *model, uint32_t id)
{
    return (struct bert_word *)(model->words + id * bert_word_size(&model->shape));
}

uint64_t bert_word_checksum(const struct bert *model, uint32_t id)
{
    const char *values = (const char *)bert_word(model, id)->values;

    return mapping_checksum((struct span){values, model->shape.width * sizeof(float)}) + id;
}

size_t bert_output_size(const struct bert *model)
{
    return model->shape.head == HEAD_SCORE ? 1 : model->shape.width;
}

static float *aligned_floats(struct arena *arena, size_t count)
{
    char *bytes = arena_alloc(arena, count * sizeof(float) + CACHE_LINE);

    return (float *)(bytes + -(uintptr_t)bytes % CACHE_LINE);
}

struct bert_batch *bert_batch_new(struct arena *arena, const struct bert *model,
                                  const struct kernel *kernel)
{
    const struct bert_shape *shape = &model->shape;
    size_t rows = (size_t)BATCH_ROWS + shape->longest + TILE_ROWS, width = shape->width;
    struct bert_batch *batch = arena_alloc(arena, sizeof *batch);

    *batch = (struct bert_batch){
        .model = model,
        .kernel = kernel,
        .states = aligned_floats(arena, rows * width),
        .projected = aligned_floats(arena, rows * 3 * width),
        .attended = aligned_floats(arena, rows * width),
        .inner = aligned_floats(arena, (size_t)BATCH_ROWS * shape->inner_width),
        .update = aligned_floats(arena, BATCH_ROWS * width),
        .scratch = aligned_floats(arena, BATCH_ROWS * (width + shape->inner_width)),
        .head_scratch = aligned_floats(arena, (width / shape->heads + TILE_ROWS) *
                                                  round_up(shape->longest, PANEL_COLUMNS)),
    };
    return batch;
}

bool bert_batch_add(struct bert_batch *batch, float *out, const uint32_t *tokens, size_t length,
                    size_t split)
{
    const struct bert *model = batch->model;
    size_t width = model->shape.width;

    for (size_t at = 0; at < length; at++) {
        const struct bert_word *word = bert_word(model, tokens[at]);
        const float *segment = model->segments + (at < split ? 0 : width);
        float *row = batch->states + (batch->rows + at) * width;

        if (word->checksum != bert_word_checksum(model, tokens[at]))
            return false;
        for (size_t i = 0; i < width; i++)
            row[i] = word->values[i] + segment[i];
        batch->kernel->add_and_norm(row, model->positions + at * width, width,
                                    model->embedding_norm, model->shape.epsilon);
    }
    batch->sequences[batch->count].out = out;
    batch->sequences[batch->count].start = batch->rows;
    batch->sequences[batch->count++].length = length;
    batch->rows += length;
    if (batch->rows >= BATCH_ROWS)
        bert_batch_flush(batch);
    return true;
}

static void attend(const struct bert_batch *batch, const struct sequence *sequence)
{
    const struct bert *model = batch->model;
    size_t width = model->shape.width, head_width = width / model->shape.heads;

    for (size_t head = 0; head < model->shape.heads; head++) {
        const float *queries = batch->projected + sequence->start * 3 * width + head * head_width;

        batch->kernel->attend(&(struct attention){
            .out = batch->attended + sequence->start * width + head * head_width,
            .queries = queries,
            .keys = queries + width,
            .values = queries + 2 * width,
            .distance_bias = model->shape.distance_bias
                                 ? model->distance_bias + (2 * head + 1) * model->shape.longest
                                 : NULL,
            .length = sequence->length,
            .width = width,
            .head_width = head_width,
            .scratch = batch->head_scratch,
        });
    }
}

/* states = norm(states + in * matrix) */
static void add_product(const struct bert_batch *batch, float *states, const float *in, size_t rows,
                        const struct matrix *matrix, struct norm norm)
{
    size_t width = matrix->outputs;

    batch->kernel->linear(batch->update, in, rows, matrix, batch->scratch);
    for (size_t row = 0; row < rows; row++)
        batch->kernel->add_and_norm(states + row * width, batch->update + row * width, width, norm,
                                    batch->model->shape.epsilon);
}

/* Everything after attention, for rows that need know nothing of each other. */
static void feed_forward(const struct bert_batch *batch, const struct bert_layer *layer,
                         size_t first, size_t rows)
{
    size_t offset = first * batch->model->shape.width;
    float *states = batch->states + offset;

    add_product(batch, states, batch->attended + offset, rows, &layer->attention_out,
                layer->attention_norm);
    batch->kernel->linear(batch->inner, states, rows, &layer->expand, batch->scratch);
    batch->kernel->gelu(batch->inner, rows * layer->expand.outputs);
    add_product(batch, states, batch->inner, rows, &layer->contract, layer->output_norm);
}

/* Equal shares, so that no pass over the weights serves only a few rows. */
static size_t next_share(size_t rows_left)
{
    size_t shares = round_up(rows_left, BATCH_ROWS) / BATCH_ROWS;

    return round_up(rows_left / shares, TILE_ROWS);
}

/* A head that reads each sequence's first token needs no other row of the last layer. */
static void keep_first_tokens(struct bert_batch *batch)
{
    size_t width = batch->model->shape.width, size = width * sizeof(float);

    for (size_t i = 0; i < batch->count; i++) {
        struct sequence *sequence = &batch->sequences[i];

        memmove(batch->states + i * width, batch->states + sequence->start * width, size);
        memmove(batch->attended + i * width, batch->attended + sequence->start * width, size);
        sequence->start = i;
        sequence->length = 1;
    }
    batch->rows = batch->count;
}

static void run_layer(struct bert_batch *batch, size_t number)
{
    const struct bert_shape *shape = &batch->model->shape;
    const struct bert_layer *layer = &batch->model->layers[number];
    size_t rows = round_up(batch->rows, TILE_ROWS);

    for (size_t row = 0; row < rows; row += next_share(rows - row))
        batch->kernel->linear(batch->projected + row * 3 * shape->width,
                              batch->states + row * shape->width, next_share(rows - row),
                              &layer->attention_in, batch->scratch);
    for (size_t i = 0; i < batch->count; i++)
        attend(batch, &batch->sequences[i]);
    if (number + 1 == shape->layers &&
        (shape->head == HEAD_FIRST_TOKEN || shape->head == HEAD_SCORE))
        keep_first_tokens(batch);
    rows = round_up(batch->rows, TILE_ROWS);
    for (size_t row = 0; row < rows; row += next_share(rows - row))
        feed_forward(batch, layer, row, next_share(rows - row));
}

static float dot(const float *a, const float *b, size_t count)
{
    float sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static float score(const struct bert *model, const float *state)
{
    size_t width = model->shape.width;
    float logit = *model->classifier_bias;

    for (size_t i = 0; i < width; i++)
        logit += model->classifier[i] *
                 tanhf(dot(model->pooler + i * width, state, width) + model->pooler_bias[i]);
    return logit;
}

/* A sum does for the mean, as the result is scaled to length 1. */
static void pool(float *out, const struct bert_shape *shape, const float *states, size_t rows)
{
    size_t width = shape->width;

    memcpy(out, states, width * sizeof(float));
    for (const float *row = states + width; row < states + rows * width; row += width)
        for (size_t i = 0; i < width; i++)
            out[i] = shape->head == HEAD_MAX ? fmaxf(out[i], row[i]) : out[i] + row[i];

    float length = fmaxf(sqrtf(dot(out, out, width)), 1e-12F);

    for (size_t i = 0; i < width; i++)
        out[i] /= length;
}

void bert_batch_flush(struct bert_batch *batch)
{
    const struct bert *model = batch->model;

    for (size_t layer = 0; layer < model->shape.layers; layer++)
        run_layer(batch, layer);
    for (size_t i = 0; i < batch->count; i++) {
        const struct sequence *sequence = &batch->sequences[i];
        const float *states = batch->states + sequence->start * model->shape.width;

        if (model->shape.head == HEAD_SCORE)
            *sequence->out = score(model, states);
        else
            pool(sequence->out, &model->shape, states, sequence->length);
    }
    batch->count = batch->rows = 0;
}
