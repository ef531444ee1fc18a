/* int8 products on 64-bit Arm, with and without the dot-product extension. Activations stay
 * signed, so a block's sums go unused. */
#include "encoder/kernel.h"

#if defined(__aarch64__)

#include <arm_neon.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

#define LANES 4
#define TARGET

typedef float32x4_t lanes;

static inline lanes multiply_add(lanes a, lanes b, lanes addend)
{
    return vfmaq_f32(addend, a, b);
}

static inline lanes larger(lanes a, lanes b)
{
    return vmaxq_f32(a, b);
}

static inline void narrow(uint8_t *out, const lanes values[4])
{
    int16x8_t low =
        vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(values[0])), vcvtnq_s32_f32(values[1]));
    int16x8_t high =
        vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(values[2])), vcvtnq_s32_f32(values[3]));

    vst1q_u8(out, vreinterpretq_u8_s8(vqmovn_high_s16(vqmovn_s16(low), high)));
}

#include "encoder/tiles.h"

enum { PANEL_VECTORS = PANEL_COLUMNS / LANES };

INLINED int8x16_t repeated_inputs(const struct tile *tile, size_t row, size_t block, size_t step)
{
    return vreinterpretq_s8_s32(vdupq_n_s32(step_inputs(tile, row, block, step)));
}

/* Four columns of a tile. Each 16-bit sum takes a quarter of a block, so it cannot overflow. */
INLINED void multiply_columns(const struct tile *tile, size_t column)
{
    int32x4_t totals[TILE_ROWS] = {0};

    for (size_t at = 0; at < tile->inputs / BLOCK_INPUTS; at++) {
        int16x8_t low[TILE_ROWS] = {0}, high[TILE_ROWS] = {0};

        for (size_t step = 0; step < BLOCK_STEPS; step++) {
            int8x16_t weights = vld1q_s8((const int8_t *)&tile->blocks[at].steps[step][column]);

            UNROLLED
            for (size_t row = 0; row < TILE_ROWS; row++) {
                int8x16_t inputs = repeated_inputs(tile, row, at, step);

                low[row] = vmlal_s8(low[row], vget_low_s8(weights), vget_low_s8(inputs));
                high[row] = vmlal_high_s8(high[row], weights, inputs);
            }
        }
        UNROLLED
        for (size_t row = 0; row < TILE_ROWS; row++)
            totals[row] += vpaddq_s32(vpaddlq_s16(low[row]), vpaddlq_s16(high[row]));
    }
    UNROLLED
    for (size_t row = 0; row < TILE_ROWS; row++)
        finish(tile, row, column, vcvtq_f32_s32(totals[row]));
}

static void multiply_neon(const struct tile *tile)
{
    for (size_t column = 0; column < PANEL_COLUMNS; column += LANES)
        multiply_columns(tile, column);
}

static void linear_neon(float *out, const float *in, size_t rows, const struct matrix *matrix,
                        void *scratch)
{
    multiply_tiles(out, in, rows, matrix, scratch, multiply_neon, PANEL_COLUMNS);
}

#if defined(__clang__)
#define TARGET_DOT __attribute__((target("dotprod")))
#else
#define TARGET_DOT __attribute__((target("arch=armv8.2-a+dotprod")))
#endif

/* Before version 16, Clang has the intrinsic only if a whole file is built for it. */
TARGET_DOT INLINED int32x4_t add_dots(int32x4_t sums, int8x16_t weights, int8x16_t inputs)
{
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(weights), "w"(inputs));
    return sums;
}

TARGET_DOT static void multiply_dot(const struct tile *tile)
{
    int32x4_t totals[TILE_ROWS][PANEL_VECTORS] = {0};

    for (size_t at = 0; at < tile->inputs / BLOCK_INPUTS; at++)
        for (size_t step = 0; step < BLOCK_STEPS; step++) {
            const int8_t *weights = (const int8_t *)&tile->blocks[at].steps[step];

            UNROLLED
            for (size_t i = 0; i < (size_t)TILE_ROWS * PANEL_VECTORS; i++) {
                size_t row = i / PANEL_VECTORS, part = i % PANEL_VECTORS;

                totals[row][part] =
                    add_dots(totals[row][part], vld1q_s8(weights + part * sizeof(int8x16_t)),
                             repeated_inputs(tile, row, at, step));
            }
        }
    UNROLLED
    for (size_t i = 0; i < (size_t)TILE_ROWS * PANEL_VECTORS; i++)
        finish(tile, i / PANEL_VECTORS, i % PANEL_VECTORS * LANES,
               vcvtq_f32_s32(totals[i / PANEL_VECTORS][i % PANEL_VECTORS]));
}

static void linear_dot(float *out, const float *in, size_t rows, const struct matrix *matrix,
                       void *scratch)
{
    multiply_tiles(out, in, rows, matrix, scratch, multiply_dot, PANEL_COLUMNS);
}

/* Every 64-bit Arm that runs a Unix has it. */
static bool has_neon(void)
{
    return true;
}

static bool has_dot(void)
{
#if defined(__linux__)
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#elif defined(__ARM_FEATURE_DOTPROD)
    return true;
#else
    return false;
#endif
}

const struct kernel kernel_neon = {"neon", true, has_neon, linear_neon, attend, add_and_norm, gelu};
const struct kernel kernel_neon_dot = {
    "neon-dot", true, has_dot, linear_dot, attend, add_and_norm, gelu,
};

#endif
