/* What the int8 kernels share: quantizing activations, and walking a product tile by tile. The file
 * that includes this has met the terms of lanes.h, and defined `narrow`, which rounds four vectors
 * to bytes. */
#pragma once

#include "encoder/lanes.h"

/* TILE_ROWS rows of a product, from one column on. */
struct tile {
    float *out;
    const uint8_t *in;
    const float *in_scales;
    const struct weight_block *blocks; /* of the first panel */
    const float *scales, *bias;
    size_t inputs, outputs;
};

/* The smallest scale that keeps a row within the bounds that matrix.h sets. */
TARGET INLINED float row_scale(const float *row, size_t count)
{
    lanes largest = {0};
    float longest = 0;

    for (const float *block = row; block < row + count; block += BLOCK_INPUTS) {
        lanes squares = {0};
        float halves[2] = {0};

        UNROLLED
        for (size_t i = 0; i < BLOCK_INPUTS; i += LANES)
            squares = multiply_add(load(block + i), load(block + i), squares);
        UNROLLED
        for (size_t i = 0; i < BLOCK_INPUTS; i += LANES)
            largest = larger(largest, magnitude(load(block + i)));
        UNROLLED
        for (int i = 0; i < LANES; i++)
            halves[i / 2 % 2] += squares[i];
        longest = halves[0] > longest ? halves[0] : longest;
        longest = halves[1] > longest ? halves[1] : longest;
    }
    float scale = fmaxf(largest_of(largest) / INT8_MAX, sqrtf(longest) / HALF_BLOCK_NORM);

    return isnormal(scale) ? scale : 1;
}

TARGET static void quantize_rows(uint8_t *out, float *scales, const float *in, size_t rows,
                                 size_t count)
{
    for (size_t row = 0; row < rows; row++, in += count, out += count) {
        scales[row] = row_scale(in, count);
        float inverse = 1 / scales[row];

        for (size_t i = 0; i < count; i += 4 * (size_t)LANES) {
            lanes scaled[4];

            UNROLLED
            for (size_t part = 0; part < 4; part++)
                scaled[part] = load(in + i + part * LANES) * inverse;
            narrow(out + i, scaled);
        }
    }
}

/* Stores one vector of a tile's sums, scaled back. */
TARGET INLINED void finish(const struct tile *tile, size_t row, size_t column, lanes sums)
{
    store(tile->out + row * tile->outputs + column,
          multiply_add(sums, load(tile->scales + column) * tile->in_scales[row],
                       load(tile->bias + column)));
}

/* Rows are the inner loop, so that a panel is read from memory once. */
TARGET INLINED void multiply_tiles(float *out, const float *in, size_t rows,
                                   const struct matrix *matrix, void *scratch,
                                   void (*multiply)(const struct tile *), size_t tile_columns)
{
    size_t inputs = matrix->inputs, outputs = matrix->outputs;
    float *scales = scratch;
    uint8_t *bytes = (uint8_t *)(scales + round_up(rows, PANEL_COLUMNS));

    quantize_rows(bytes, scales, in, rows, inputs);
    for (size_t column = 0; column < outputs; column += tile_columns)
        for (size_t row = 0; row < rows; row += TILE_ROWS)
            multiply(&(struct tile){
                .out = out + row * outputs + column,
                .in = bytes + row * inputs,
                .in_scales = scales + row,
                .blocks = matrix->blocks + column / PANEL_COLUMNS * (inputs / BLOCK_INPUTS),
                .scales = matrix->scales + column,
                .bias = matrix->bias + column,
                .inputs = inputs,
                .outputs = outputs,
            });
}

/* The four activations of one step, as one word. */
INLINED int32_t step_inputs(const struct tile *tile, size_t row, size_t block, size_t step)
{
    int32_t word;

    memcpy(&word, tile->in + row * tile->inputs + block * BLOCK_INPUTS + step * STEP_INPUTS,
           sizeof word);
    return word;
}
