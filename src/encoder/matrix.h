/* A layer's weights, laid out in the order in which the kernels read them.
 *
 * Without a dot-product instruction, most of the cost of an int8 product is widening the sums to
 * 32 bits. So kernels keep them in 16 bits for a whole block. Inputs 0 and 1 of each step feed one
 * such sum, and inputs 2 and 3 another. Weights and activations are each scaled so that their half
 * of a block has a length of at most HALF_BLOCK_NORM; by Cauchy-Schwarz no sum can then overflow,
 * and every kernel computes the same integers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PANEL_COLUMNS = 16,
    STEP_INPUTS = 4,
    BLOCK_STEPS = 16,
    BLOCK_INPUTS = BLOCK_STEPS * STEP_INPUTS,
    /* The root of INT16_MAX, less the 3 that rounding 32 values can add. */
    HALF_BLOCK_NORM = 178,
    /* x86 multiplies unsigned activations by signed weights, so it adds this to each activation. */
    ZERO_POINT = 128,
};

struct weight_block {
    int16_t negated_sums[PANEL_COLUMNS][2]; /* of each half, to take ZERO_POINT out again */
    int8_t steps[BLOCK_STEPS][PANEL_COLUMNS][STEP_INPUTS];
};

/* Both sizes are multiples of BLOCK_INPUTS. It has either floats, or blocks and scales. */
struct matrix {
    size_t inputs, outputs;
    float *bias;
    float *floats;               /* [panel][input][column] */
    struct weight_block *blocks; /* [panel][block] */
    float *scales;               /* [output] */
};

/* Stores the weights that make one output. */
void matrix_set_column(const struct matrix *matrix, size_t output, const float *weights);
