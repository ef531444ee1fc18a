/* int8 products with AVX2, and with AVX-512 VNNI. Both use AVX2 for the float work. */
#include "encoder/kernel.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define LANES 8
#define TARGET __attribute__((target("avx2,fma")))
/* The tests define it, to run this kernel on an emulation of its instructions. */
#ifndef TARGET_VNNI
#define TARGET_VNNI __attribute__((target("avx2,fma,avx512f,avx512bw,avx512vnni")))
#endif

typedef __m256 lanes;

TARGET static inline lanes multiply_add(lanes a, lanes b, lanes addend)
{
    return _mm256_fmadd_ps(a, b, addend);
}

TARGET static inline lanes larger(lanes a, lanes b)
{
    return _mm256_max_ps(a, b);
}

TARGET static inline void narrow(uint8_t *out, const lanes values[4])
{
    __m256i low = _mm256_packs_epi32(_mm256_cvtps_epi32(values[0]), _mm256_cvtps_epi32(values[1]));
    __m256i high = _mm256_packs_epi32(_mm256_cvtps_epi32(values[2]), _mm256_cvtps_epi32(values[3]));
    /* Packing works within each half of a register, so the words need putting back in order. */
    __m256i bytes = _mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high),
                                                _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));

    _mm256_storeu_si256((void *)out, _mm256_add_epi8(bytes, _mm256_set1_epi8((char)ZERO_POINT)));
}

#include "encoder/tiles.h"

TARGET INLINED __m256i load_bytes(const void *from)
{
    return _mm256_loadu_si256(from);
}

/* The 16-bit sums wrap while they hold ZERO_POINT's share, and are exact by the block's end. */
TARGET INLINED void add_block_avx2(__m256i totals[TILE_ROWS][2], const struct tile *tile, size_t at)
{
    const struct weight_block *block = &tile->blocks[at];
    __m256i sums[TILE_ROWS][2];

    UNROLLED
    for (size_t i = 0; i < 2 * (size_t)TILE_ROWS; i++)
        sums[i / 2][i % 2] = _mm256_slli_epi16(load_bytes(block->negated_sums[i % 2 * LANES]), 7);
    UNROLLED
    for (size_t step = 0; step < BLOCK_STEPS; step++) {
        __m256i left = load_bytes(block->steps[step][0]);
        __m256i right = load_bytes(block->steps[step][LANES]);

        UNROLLED
        for (size_t row = 0; row < TILE_ROWS; row++) {
            __m256i inputs = _mm256_set1_epi32(step_inputs(tile, row, at, step));

            sums[row][0] = _mm256_add_epi16(sums[row][0], _mm256_maddubs_epi16(inputs, left));
            sums[row][1] = _mm256_add_epi16(sums[row][1], _mm256_maddubs_epi16(inputs, right));
            /* Left to itself, the compiler regroups the additions and runs out of registers. */
            __asm__ volatile("" : "+x"(sums[row][0]), "+x"(sums[row][1]));
        }
    }
    UNROLLED
    for (size_t i = 0; i < 2 * (size_t)TILE_ROWS; i++)
        totals[i / 2][i % 2] = _mm256_add_epi32(
            totals[i / 2][i % 2], _mm256_madd_epi16(sums[i / 2][i % 2], _mm256_set1_epi16(1)));
}

TARGET INLINED void multiply_avx2(const struct tile *tile)
{
    __m256i totals[TILE_ROWS][2];

    UNROLLED
    for (size_t i = 0; i < 2 * (size_t)TILE_ROWS; i++)
        totals[i / 2][i % 2] = _mm256_setzero_si256();
    for (size_t at = 0; at < tile->inputs / BLOCK_INPUTS; at++)
        add_block_avx2(totals, tile, at);
    UNROLLED
    for (size_t i = 0; i < 2 * (size_t)TILE_ROWS; i++)
        finish(tile, i / 2, i % 2 * LANES, _mm256_cvtepi32_ps(totals[i / 2][i % 2]));
}

TARGET static void linear_avx2(float *out, const float *in, size_t rows,
                               const struct matrix *matrix, void *scratch)
{
    multiply_tiles(out, in, rows, matrix, scratch, multiply_avx2, PANEL_COLUMNS);
}

enum { VNNI_PANELS = 4 };

TARGET_VNNI INLINED void add_step_vnni(__m512i totals[VNNI_PANELS][TILE_ROWS],
                                       const struct tile *tile, size_t at, size_t step)
{
    UNROLLED
    for (size_t panel = 0; panel < VNNI_PANELS; panel++) {
        const struct weight_block *block =
            &tile->blocks[panel * (tile->inputs / BLOCK_INPUTS) + at];
        __m512i weights = _mm512_loadu_si512(block->steps[step]);

        UNROLLED
        for (size_t row = 0; row < TILE_ROWS; row++)
            totals[panel][row] = _mm512_dpbusd_epi32(
                totals[panel][row], _mm512_set1_epi32(step_inputs(tile, row, at, step)), weights);
    }
}

TARGET_VNNI static void multiply_vnni(const struct tile *tile)
{
    size_t blocks = tile->inputs / BLOCK_INPUTS;
    __m512i totals[VNNI_PANELS][TILE_ROWS];

    UNROLLED
    for (size_t panel = 0; panel < VNNI_PANELS; panel++) {
        __m512i start = _mm512_setzero_si512();

        for (size_t at = 0; at < blocks; at++) {
            __m512i sums = _mm512_loadu_si512(tile->blocks[panel * blocks + at].negated_sums);

            start = _mm512_add_epi32(start, _mm512_madd_epi16(sums, _mm512_set1_epi16(ZERO_POINT)));
        }
        UNROLLED
        for (size_t row = 0; row < TILE_ROWS; row++)
            totals[panel][row] = start;
    }
    for (size_t at = 0; at < blocks; at++) {
        UNROLLED
        for (size_t step = 0; step < BLOCK_STEPS; step++)
            add_step_vnni(totals, tile, at, step);
    }
    UNROLLED
    for (size_t i = 0; i < (size_t)VNNI_PANELS * TILE_ROWS; i++) {
        size_t panel = i / TILE_ROWS, row = i % TILE_ROWS, column = panel * PANEL_COLUMNS;

        finish(tile, row, column, _mm256_cvtepi32_ps(_mm512_castsi512_si256(totals[panel][row])));
        finish(tile, row, column + LANES,
               _mm256_cvtepi32_ps(_mm512_extracti64x4_epi64(totals[panel][row], 1)));
    }
}

TARGET static void linear_vnni(float *out, const float *in, size_t rows,
                               const struct matrix *matrix, void *scratch)
{
    multiply_tiles(out, in, rows, matrix, scratch, multiply_vnni,
                   (size_t)VNNI_PANELS * PANEL_COLUMNS);
}

static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_vnni(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni");
}

const struct kernel kernel_avx2 = {"avx2", true, has_avx2, linear_avx2, attend, add_and_norm, gelu};
const struct kernel kernel_avx512_vnni = {
    "avx512-vnni", true, has_vnni, linear_vnni, attend, add_and_norm, gelu,
};

#endif
