/* The float half of every kernel, written once over the compiler's vectors. The file that includes
 * this first defines LANES, TARGET (its function attributes), the vector type `lanes`, and
 * `multiply_add` and `larger` on it. */
#pragma once

#include "encoder/kernel.h"

#include <math.h>
#include <string.h>

/* Loops over a tile must be unrolled for its sums to stay in registers. With the sanitizers'
 * checks in them, that takes too long to compile. */
#ifdef DOXA_SANITIZE
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#define INLINED static inline __attribute__((always_inline))

typedef uint32_t lane_bits __attribute__((vector_size(sizeof(lanes))));

TARGET INLINED lanes load(const float *from)
{
    lanes value;

    memcpy(&value, from, sizeof value);
    return value;
}

TARGET INLINED void store(float *to, lanes value)
{
    memcpy(to, &value, sizeof value);
}

TARGET INLINED lanes splat(float value)
{
    return value - (lanes){0};
}

TARGET INLINED lanes magnitude(lanes value)
{
    return (lanes)((lane_bits)value & INT32_MAX);
}

TARGET INLINED float sum_of(lanes value)
{
    float sum = 0;

    UNROLLED
    for (int i = 0; i < LANES; i++)
        sum += value[i];
    return sum;
}

TARGET INLINED float largest_of(lanes value)
{
    float largest = value[0];

    UNROLLED
    for (int i = 1; i < LANES; i++)
        largest = value[i] > largest ? value[i] : largest;
    return largest;
}

/* The coefficients come highest power first. */
TARGET INLINED lanes polynomial(lanes x, const float coefficients[7])
{
    lanes sum = splat(coefficients[0]);

    UNROLLED
    for (int i = 1; i < 7; i++)
        sum = multiply_add(sum, x, splat(coefficients[i]));
    return sum;
}

/* For x <= 0, as 2^n * e^r. The floor keeps later products clear of slow subnormal numbers. */
TARGET INLINED lanes exponential(lanes x)
{
    static const float taylor[] = {1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 1.F / 2, 1, 1};
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */

    x = larger(x, splat(-50));
    lanes shifted = multiply_add(x, splat((float)M_LOG2E), splat(rounder));
    lanes rest = multiply_add(shifted - rounder, splat((float)-M_LN2), x);

    return (lanes)((lane_bits)polynomial(rest, taylor) + ((lane_bits)shifted << 23));
}

/* By Abramowitz and Stegun's formula 7.1.28 for erf, which is good to 3e-7. */
TARGET static void gelu(float *values, size_t count)
{
    static const float terms[] = {
        .0000430638F, .0002765672F, .0001520143F, .0092705272F, .0422820123F, .0705230784F, 1};

    for (size_t i = 0; i < count; i += LANES) {
        lanes x = load(values + i), size = magnitude(x);
        lanes power = polynomial(-larger(size * (float)-M_SQRT1_2, splat(-6)), terms);

        UNROLLED
        for (int squarings = 0; squarings < 4; squarings++)
            power *= power;
        store(values + i, multiply_add(size / power, splat(-0.5F), larger(x, splat(0))));
    }
}

TARGET static void add_and_norm(float *row, const float *addend, size_t width, struct norm norm,
                                float epsilon)
{
    lanes sums = {0}, squares = {0};

    for (size_t i = 0; i < width; i += LANES) {
        lanes x = load(row + i) + load(addend + i);

        store(row + i, x);
        sums += x;
    }
    float mean = sum_of(sums) / (float)width;

    for (size_t i = 0; i < width; i += LANES)
        squares = multiply_add(load(row + i) - mean, load(row + i) - mean, squares);
    float scale = 1 / sqrtf(sum_of(squares) / (float)width + epsilon);

    for (size_t i = 0; i < width; i += LANES)
        store(row + i, multiply_add((load(row + i) - mean) * scale, load(norm.gain + i),
                                    load(norm.bias + i)));
}

/* Rows of floats, `stride` apart. */
struct strided {
    const float *values;
    size_t stride;
};

/* out[TILE_ROWS][columns] = a[TILE_ROWS][depth] * b[depth][columns], in whole panels. */
TARGET static void multiply_floats(float *out, size_t out_stride, struct strided a,
                                   struct strided b, size_t depth, size_t columns)
{
    for (size_t column = 0; column < columns; column += 2 * (size_t)LANES) {
        lanes sums[TILE_ROWS][2] = {0};

        for (size_t k = 0; k < depth; k++) {
            lanes left = load(b.values + k * b.stride + column);
            lanes right = load(b.values + k * b.stride + column + LANES);

            UNROLLED
            for (size_t row = 0; row < TILE_ROWS; row++) {
                lanes factor = splat(a.values[row * a.stride + k]);

                sums[row][0] = multiply_add(factor, left, sums[row][0]);
                sums[row][1] = multiply_add(factor, right, sums[row][1]);
            }
        }
        UNROLLED
        for (size_t row = 0; row < TILE_ROWS; row++) {
            store(out + row * out_stride + column, sums[row][0]);
            store(out + row * out_stride + column + LANES, sums[row][1]);
        }
    }
}

TARGET static void softmax(float *scores, size_t length)
{
    size_t padded = round_up(length, LANES);
    lanes largest = splat(-INFINITY), sums = {0};

    for (size_t i = length; i < padded; i++)
        scores[i] = -INFINITY;
    for (size_t i = 0; i < padded; i += LANES)
        largest = larger(largest, load(scores + i));
    float shift = largest_of(largest);

    for (size_t i = 0; i < padded; i += LANES) {
        lanes weight = exponential(load(scores + i) - shift);

        store(scores + i, weight);
        sums += weight;
    }
    float scale = 1 / sum_of(sums);

    for (size_t i = 0; i < padded; i += LANES)
        store(scores + i, load(scores + i) * scale);
}

/* The last tile spills into the rows after the sequence, so sequences must be taken in order. */
TARGET static void attend(const struct attention *head)
{
    size_t length = head->length, padded = round_up(length, PANEL_COLUMNS);
    size_t stride = 3 * head->width, depth = head->head_width;
    float *keys = head->scratch, *scores = keys + depth * padded;

    for (size_t key = 0; key < length; key++)
        for (size_t k = 0; k < depth; k++)
            keys[k * padded + key] = head->keys[key * stride + k];
    for (size_t first = 0; first < length; first += TILE_ROWS) {
        multiply_floats(scores, padded, (struct strided){head->queries + first * stride, stride},
                        (struct strided){keys, padded}, depth, padded);
        for (size_t row = 0; row < TILE_ROWS && first + row < length; row++) {
            for (size_t key = 0; head->distance_bias && key < length; key++)
                scores[row * padded + key] += (head->distance_bias - (first + row))[key];
            softmax(scores + row * padded, length);
        }
        multiply_floats(head->out + first * head->width, head->width,
                        (struct strided){scores, padded}, (struct strided){head->values, stride},
                        length, depth);
    }
}
