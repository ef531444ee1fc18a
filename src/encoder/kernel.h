/* The arithmetic of a transformer, once for each kind of processor. */
#pragma once

#include "encoder/matrix.h"

/* Kernels work on whole tiles of rows, so every buffer of rows is padded to a multiple. */
enum { TILE_ROWS = 4 };

/* A layer norm's parameters. */
struct norm {
    float *gain, *bias;
};

/* One head's view of one sequence. */
struct attention {
    float *out;                           /* rows are `width` apart */
    const float *queries, *keys, *values; /* rows are 3 * `width` apart; queries come scaled */
    const float *distance_bias;           /* indexed by key less query position; may be NULL */
    size_t length, width, head_width;
    float *scratch; /* (head_width + TILE_ROWS) rows of `length`, padded to PANEL_COLUMNS */
};

struct kernel {
    const char *name;
    bool quantized; /* whether `linear` reads a matrix's blocks, or its floats */
    bool (*runs_here)(void);
    /* out = in * matrix + bias. `scratch` has room for `in`. */
    void (*linear)(float *out, const float *in, size_t rows, const struct matrix *matrix,
                   void *scratch);
    void (*attend)(const struct attention *head);
    /* row = norm(row + addend) */
    void (*add_and_norm)(float *row, const float *addend, size_t width, struct norm norm,
                         float epsilon);
    void (*gelu)(float *values, size_t count);
};

/* Those of this build, fastest first, ending in NULL. The last runs anywhere. */
extern const struct kernel *const kernels[];

extern const struct kernel kernel_float;
#if defined(__x86_64__)
extern const struct kernel kernel_avx2, kernel_avx512_vnni;
#elif defined(__aarch64__)
extern const struct kernel kernel_neon, kernel_neon_dot;
#endif

static inline size_t round_up(size_t count, size_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}
