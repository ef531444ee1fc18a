#include "encoder/matrix.h"

#include <math.h>

/* AVX2 saturates the sum of two products, so 255 times two neighbours, rounded, must fit. */
enum { LARGEST_PAIR = 127 };

static float column_scale(const float *weights, size_t count)
{
    float scale = 0;

    for (const float *block = weights; block < weights + count; block += BLOCK_INPUTS) {
        float squares[2] = {0};

        for (size_t i = 0; i < BLOCK_INPUTS; i += 2) {
            float pair = (fabsf(block[i]) + fabsf(block[i + 1])) / (float)LARGEST_PAIR;

            squares[i / 2 % 2] += block[i] * block[i] + block[i + 1] * block[i + 1];
            scale = pair > scale ? pair : scale;
        }
        scale = fmaxf(scale, sqrtf(fmaxf(squares[0], squares[1])) / (float)HALF_BLOCK_NORM);
    }
    return isnormal(scale) ? scale : 1;
}

static void quantize_block(struct weight_block *block, size_t column, const float *weights,
                           float scale)
{
    int sums[2] = {0};

    for (size_t i = 0; i < BLOCK_INPUTS; i++) {
        int8_t weight = (int8_t)lrintf(weights[i] / scale);

        block->steps[i / STEP_INPUTS][column][i % STEP_INPUTS] = weight;
        sums[i / 2 % 2] += weight;
    }
    block->negated_sums[column][0] = (int16_t)-sums[0];
    block->negated_sums[column][1] = (int16_t)-sums[1];
}

void matrix_set_column(const struct matrix *matrix, size_t output, const float *weights)
{
    size_t panel = output / PANEL_COLUMNS, column = output % PANEL_COLUMNS;
    size_t blocks = matrix->inputs / BLOCK_INPUTS;

    if (matrix->floats) {
        for (size_t i = 0; i < matrix->inputs; i++)
            matrix->floats[(panel * matrix->inputs + i) * PANEL_COLUMNS + column] = weights[i];
        return;
    }
    matrix->scales[output] = column_scale(weights, matrix->inputs);
    for (size_t i = 0; i < blocks; i++)
        quantize_block(&matrix->blocks[panel * blocks + i], column, weights + i * BLOCK_INPUTS,
                       matrix->scales[output]);
}
