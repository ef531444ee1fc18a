/* Checks each kernel that runs here against plain arithmetic in doubles, and prints its name and a
 * digest of its products. It needs only libc, so that it can be built for another processor. */
#include "encoder/kernel.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 8, INPUTS = 192, OUTPUTS = 128, WIDTH = 64, HEAD_WIDTH = 32, LONGEST = 48 };

/* All but the first drive the 16-bit sums to their limits. */
enum pattern { RANDOM, CONSTANT, ONE_PAIR, ONE_HALF, ZERO, PATTERN_COUNT };

static uint32_t seed, digest;

static float random_value(void)
{
    seed = seed * 1664525 + 1013904223;
    return (float)(seed >> 8) / (1 << 23) - 1;
}

static void fill(float *values, size_t count, enum pattern pattern, float sign)
{
    for (size_t i = 0; i < count; i++) {
        bool set = pattern == CONSTANT || (pattern == ONE_PAIR && i % BLOCK_INPUTS < 2) ||
                   (pattern == ONE_HALF && i % STEP_INPUTS >= 2);

        values[i] = pattern == RANDOM ? random_value() : set ? sign : 0;
    }
}

static void expect_near(const char *what, double got, double wanted, double tolerance)
{
    if (fabs(got - wanted) <= tolerance)
        return;
    printf("%s: got %g, wanted %g\n", what, got, wanted);
    exit(1);
}

static double dot(const float *a, const float *b, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void check_linear(const struct kernel *kernel, enum pattern of_inputs)
{
    static float weights[OUTPUTS][INPUTS], in[ROWS][INPUTS], out[ROWS][OUTPUTS];
    static float floats[OUTPUTS * INPUTS], scales[OUTPUTS], bias[OUTPUTS], scratch[ROWS * INPUTS];
    static struct weight_block blocks[OUTPUTS / PANEL_COLUMNS * (INPUTS / BLOCK_INPUTS)];
    struct matrix matrix = {INPUTS, OUTPUTS, bias, kernel->quantized ? NULL : floats,
                            blocks, scales};

    fill(bias, OUTPUTS, RANDOM, 1);
    for (size_t column = 0; column < OUTPUTS; column++) {
        fill(weights[column], INPUTS, column % PATTERN_COUNT, column % 2 ? -1 : 1);
        matrix_set_column(&matrix, column, weights[column]);
    }
    for (size_t row = 0; row < ROWS; row++)
        fill(in[row], INPUTS, of_inputs, (float)row - 3.5F);
    kernel->linear((float *)out, (float *)in, ROWS, &matrix, scratch);
    for (size_t i = 0; i < (size_t)ROWS * OUTPUTS; i++) {
        size_t row = i / OUTPUTS, column = i % OUTPUTS;
        const float *a = in[row], *b = weights[column];
        double product = dot(a, b, INPUTS), size = sqrt(dot(a, a, INPUTS) * dot(b, b, INPUTS));
        double rounding = kernel->quantized ? 0.005 * size + 0.03 * fabs(product) : 1e-6 * size;
        uint32_t bits;

        expect_near("linear", out[row][column], product + bias[column], rounding + 1e-6);
        memcpy(&bits, &out[row][column], sizeof bits);
        digest = digest * 31 + bits;
    }
}

static void check_gelu(const struct kernel *kernel)
{
    enum { COUNT = 1024 };
    float values[COUNT], before[COUNT];

    for (size_t i = 0; i < COUNT; i++)
        values[i] = before[i] = 40 * powf(random_value(), 3);
    kernel->gelu(values, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        expect_near("gelu", values[i], before[i] * (1 + erf(before[i] * M_SQRT1_2)) / 2, 5e-6);
}

static void check_norm(const struct kernel *kernel)
{
    float parts[4][WIDTH], row[WIDTH];
    double mean = 0, variance = 0;

    fill((float *)parts, 4 * (size_t)WIDTH, RANDOM, 1);
    memcpy(row, parts[0], sizeof row);
    kernel->add_and_norm(row, parts[1], WIDTH, (struct norm){parts[2], parts[3]}, 0.25F);
    for (size_t i = 0; i < WIDTH; i++)
        mean += (parts[0][i] + parts[1][i]) / WIDTH;
    for (size_t i = 0; i < WIDTH; i++)
        variance += pow(parts[0][i] + parts[1][i] - mean, 2) / WIDTH;
    for (size_t i = 0; i < WIDTH; i++) {
        double normal = (parts[0][i] + parts[1][i] - mean) / sqrt(variance + 0.25);

        expect_near("norm", row[i], normal * parts[2][i] + parts[3][i], 1e-5);
    }
}

static void check_attention(const struct kernel *kernel, size_t length)
{
    static float rows[LONGEST][3][WIDTH], out[LONGEST][WIDTH], bias[2 * LONGEST];
    static float scratch[(HEAD_WIDTH + TILE_ROWS) * LONGEST];

    fill((float *)rows, sizeof rows / sizeof(float), RANDOM, 1);
    fill(bias, 2 * (size_t)LONGEST, RANDOM, 1);
    kernel->attend(&(struct attention){out[0], rows[0][0], rows[0][1], rows[0][2], bias + LONGEST,
                                       length, WIDTH, HEAD_WIDTH, scratch});
    for (size_t i = 0; i < length * HEAD_WIDTH; i++) {
        size_t query = i / HEAD_WIDTH, column = i % HEAD_WIDTH;
        double sum = 0, total = 0;

        for (size_t key = 0; key < length; key++) {
            double weight =
                exp(dot(rows[query][0], rows[key][1], HEAD_WIDTH) + bias[LONGEST + key - query]);

            sum += weight * rows[key][2][column];
            total += weight;
        }
        expect_near("attention", out[query][column], sum / total, 1e-5);
    }
}

/* A kernel named as the argument is run without asking the processor. */
int main(int count, char **arguments)
{
    for (const struct kernel *const *kernel = kernels; *kernel; kernel++) {
        if (!(*kernel)->runs_here() && !(count > 1 && strcmp(arguments[1], (*kernel)->name) == 0))
            continue;
        seed = digest = 1;
        for (enum pattern pattern = RANDOM; pattern < PATTERN_COUNT; pattern++)
            check_linear(*kernel, pattern);
        check_gelu(*kernel);
        check_norm(*kernel);
        for (size_t length = 1; length <= LONGEST; length += length < 17 ? 1 : 31)
            check_attention(*kernel, length);
        printf("%s %08x\n", (*kernel)->name, digest);
    }
    return 0;
}
