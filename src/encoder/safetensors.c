#include "encoder/safetensors.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "weights are read as they are stored");

enum { LARGEST_HEADER = 100 * 1000 * 1000 };

/* Without data if the offsets are not within the file. */
static struct span tensor_bytes(const struct safetensors *file, const json_t *tensor)
{
    const json_t *offsets = json_object_get(tensor, "data_offsets");
    json_int_t start = json_integer_value(json_array_get(offsets, 0));
    json_int_t end = json_integer_value(json_array_get(offsets, 1));

    if (json_array_size(offsets) != 2 || start < 0 || end < start ||
        (uint64_t)end > file->data.length)
        return (struct span){0};
    return span_slice(file->data, (size_t)start, (size_t)end);
}

struct error *safetensors_parse(struct safetensors *out, struct arena *arena, struct span bytes)
{
    uint64_t length = UINT64_MAX;
    const char *name;
    json_t *tensor;

    if (span_starts_with(bytes, "version https://git-lfs"))
        return error_new(ERROR_INPUT, "a Git LFS pointer, not the weights; run `git lfs pull`");
    if (bytes.length >= sizeof length)
        memcpy(&length, bytes.data, sizeof length);
    if (length > LARGEST_HEADER || length > bytes.length - sizeof length ||
        error_failed(json_parse(&out->header, arena,
                                span_slice(bytes, sizeof length, sizeof length + length))) ||
        !json_is_object(out->header))
        return error_new(ERROR_INPUT, "damaged: it has no safetensors header");
    out->data = span_slice(bytes, sizeof length + length, bytes.length);
    json_object_foreach (out->header, name, tensor)
        if (!text_equal(name, "__metadata__") && !tensor_bytes(out, tensor).data)
            return error_new(ERROR_INPUT, "damaged: it ends before the tensor %s does", name);
    return NULL;
}

bool safetensors_has(const struct safetensors *file, const char *name)
{
    return json_object_get(file->header, name);
}

static float from_brain_float(uint16_t bits)
{
    uint32_t wide = (uint32_t)bits << 16;
    float value;

    memcpy(&value, &wide, sizeof value);
    return value;
}

static float from_half_float(uint16_t bits)
{
    int exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    float size = exponent == 0x1f ? INFINITY
                 : exponent       ? ldexpf((float)(fraction | 0x400), exponent - 25)
                                  : ldexpf((float)fraction, -24);

    return bits >> 15 ? -size : size;
}

static bool has_shape(const json_t *tensor, size_t rows, size_t columns)
{
    const json_t *shape = json_object_get(tensor, "shape");
    size_t rank = json_array_size(shape);

    return (rank == 1 || rank == 2) &&
           (size_t)json_integer_value(json_array_get(shape, rank - 1)) == columns &&
           (rank == 1 ? 1 : (size_t)json_integer_value(json_array_get(shape, 0))) == rows;
}

struct error *safetensors_read(float *out, const struct safetensors *file, const char *name,
                               size_t rows, size_t columns)
{
    const json_t *tensor = json_object_get(file->header, name);
    const char *type = text_or(json_get_text(tensor, "dtype"), "no type");
    float (*widen)(uint16_t) = text_equal(type, "F16")    ? from_half_float
                               : text_equal(type, "BF16") ? from_brain_float
                                                          : NULL;
    struct span bytes = tensor_bytes(file, tensor);
    size_t count = rows * columns;

    if (!tensor)
        return error_new(ERROR_INPUT, "it has no tensor %s", name);
    if (!widen && !text_equal(type, "F32"))
        return error_new(ERROR_INPUT, "the tensor %s is %s, not F32, F16 or BF16", name, type);
    if (!has_shape(tensor, rows, columns) ||
        bytes.length != count * (widen ? sizeof(uint16_t) : sizeof(float)))
        return error_new(ERROR_INPUT, "the tensor %s is not %zu by %zu, as config.json says", name,
                         rows, columns);
    if (!widen)
        memcpy(out, bytes.data, bytes.length);
    for (size_t i = 0; i < count; i++) {
        uint16_t bits;

        if (widen) {
            memcpy(&bits, bytes.data + i * sizeof bits, sizeof bits);
            out[i] = widen(bits);
        }
        if (!isfinite(out[i]))
            return error_new(ERROR_INPUT,
                             "damaged: the tensor %s holds a value that is not a number", name);
    }
    return NULL;
}
