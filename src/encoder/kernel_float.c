/* The reference: no quantization, and nothing that belongs to one processor. */
#include "encoder/kernel.h"

#define LANES 4
#define TARGET

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));

static inline lanes multiply_add(lanes a, lanes b, lanes addend)
{
    return a * b + addend;
}

static inline lanes larger(lanes a, lanes b)
{
    __typeof__(a > b) mask = a > b;

    return (lanes)((mask & (__typeof__(mask))a) | (~mask & (__typeof__(mask))b));
}

#include "encoder/lanes.h"

static void linear(float *out, const float *in, size_t rows, const struct matrix *matrix,
                   void *scratch)
{
    size_t inputs = matrix->inputs, outputs = matrix->outputs;

    (void)scratch;
    for (size_t column = 0; column < outputs; column += PANEL_COLUMNS)
        for (size_t row = 0; row < rows; row += TILE_ROWS)
            multiply_floats(out + row * outputs + column, outputs,
                            (struct strided){in + row * inputs, inputs},
                            (struct strided){matrix->floats + column * inputs, PANEL_COLUMNS},
                            inputs, PANEL_COLUMNS);
    for (float *row = out; row < out + rows * outputs; row += outputs)
        for (size_t i = 0; i < outputs; i += LANES)
            store(row + i, load(row + i) + load(matrix->bias + i));
}

static bool always(void)
{
    return true;
}

const struct kernel kernel_float = {"float", false, always, linear, attend, add_and_norm, gelu};
