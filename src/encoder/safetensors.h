/* Reads tensors from a .safetensors file. */
#pragma once

#include "base/json.h"

struct safetensors {
    json_t *header;
    struct span data;
};

/* Borrows `bytes`. Fails unless every tensor lies within them. */
struct error *safetensors_parse(struct safetensors *out, struct arena *arena, struct span bytes);
bool safetensors_has(const struct safetensors *file, const char *name);
/* Converts from F32, F16 or BF16. Fails on any other shape, and on values that are not finite. A
 * vector counts as one row. */
struct error *safetensors_read(float *out, const struct safetensors *file, const char *name,
                               size_t rows, size_t columns);
