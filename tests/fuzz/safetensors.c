/* Weights are parsed as they are. Then the first line is taken as a config.json, the second as the
 * header and the rest as the start of the data, and that model is loaded and run. */
#include "fuzz.h"

#include "base/file.h"
#include "encoder/checkpoint.h"
#include "encoder/encoder.h"

#include <math.h>
#include <stdlib.h>

enum { DATA_SIZE = 64 * KIB, MOST_VALUES = 1 << 16 };

static size_t size_at(const json_t *shape, size_t index)
{
    return (size_t)json_integer_value(json_array_get(shape, index)) % MOST_VALUES;
}

static bool read_tensors(struct arena *arena, struct span bytes)
{
    struct safetensors file;
    const char *name;
    json_t *tensor;

    if (fuzz_refused(safetensors_parse(&file, arena, bytes)))
        return false;
    json_object_foreach (file.header, name, tensor) {
        const json_t *shape = json_object_get(tensor, "shape");
        size_t rank = json_array_size(shape);
        size_t rows = rank > 1 ? size_at(shape, 0) : 1, columns = size_at(shape, rank - 1);

        if (rows * columns > MOST_VALUES)
            continue;

        float *values = arena_array(arena, rows * columns, sizeof *values);

        if (!fuzz_refused(safetensors_read(values, &file, name, rows, columns)) && rows && columns)
            REQUIRE(isfinite(values[0]) && isfinite(values[rows * columns - 1]));
    }
    return true;
}

static struct span weights_from(struct arena *arena, struct span header, struct span data)
{
    uint64_t length = header.length;
    char *bytes = arena_alloc(arena, sizeof length + length + DATA_SIZE);

    memcpy(bytes, &length, sizeof length);
    memcpy(bytes + sizeof length, header.data, length);
    /* A small number in each of the three types. */
    memset(bytes + sizeof length + length, 0x3c, DATA_SIZE);
    memcpy(bytes + sizeof length + length, data.data,
           data.length < DATA_SIZE ? data.length : DATA_SIZE);
    return (struct span){bytes, sizeof length + length + DATA_SIZE};
}

static void run_model(struct arena *arena, const char *kernel)
{
    const char *text = "a b";
    struct encoder *encoder;

    if (fuzz_refused(
            encoder_open(&encoder, arena, fuzz_folder(), (struct encoder_options){kernel, 1})))
        return;

    float *values = arena_array(arena, encoder_dimensions(encoder), sizeof *values);

    if (fuzz_refused(encoder_embed(values, encoder, &text, 1)))
        fuzz_refused(encoder_score(values, encoder, "a", &text, 1));
}

void fuzz_one(struct arena *arena, struct span input)
{
    read_tensors(arena, input);

    struct span config = fuzz_line(&input), header = fuzz_line(&input);
    struct span weights = weights_from(arena, header, input);

    if (!read_tensors(arena, weights))
        return;
    /* Without a cache, no input is served the model of an earlier one. */
    unsetenv("HOME");
    unsetenv("XDG_CACHE_HOME");
    fuzz_file(arena, "config.json", config);
    fuzz_file(arena, "vocab.txt", span_of("[UNK]\n[CLS]\n[SEP]\na\n"));
    fuzz_file(arena, "model.safetensors", weights);
    run_model(arena, input.length % 2 ? "float" : NULL);
}
