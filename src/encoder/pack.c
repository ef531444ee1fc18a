#include "encoder/pack.h"

#include "base/file.h"
#include "base/path.h"
#include "encoder/checkpoint.h"
#include "encoder/hub.h"
#include "encoder/mapping.h"

#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PACK_VERSION = 2, ALIGNMENT = 64, ID_DIGITS = 16 };

/* After it come the layers and the vocabulary, and last the word table. */
struct header {
    uint64_t checksum; /* of everything from the next field to the word table */
    uint64_t checked_size;
    uint64_t source; /* the fingerprint of the files that it was built from */
    uint8_t digest[HASH_BYTES];
    struct bert_shape shape;
    struct tokenizer_rules rules;
};

/* Hands out the parts of a pack in order. Without a base it only measures. */
struct cursor {
    char *base;
    size_t size;
    bool quantized;
};

static void *take(struct cursor *cursor, size_t count, size_t size)
{
    size_t start = round_up(cursor->size, ALIGNMENT);

    cursor->size = start + count * size;
    return cursor->base ? cursor->base + start : NULL;
}

static float *take_floats(struct cursor *cursor, size_t count)
{
    return take(cursor, count, sizeof(float));
}

static void take_norm(struct norm *out, struct cursor *cursor, size_t width)
{
    out->gain = take_floats(cursor, width);
    out->bias = take_floats(cursor, width);
}

static void take_matrix(struct matrix *out, struct cursor *cursor, size_t inputs, size_t outputs)
{
    *out = (struct matrix){inputs, outputs, .bias = take_floats(cursor, outputs)};
    if (!cursor->quantized) {
        out->floats = take_floats(cursor, inputs * outputs);
        return;
    }
    out->scales = take_floats(cursor, outputs);
    out->blocks =
        take(cursor, inputs / BLOCK_INPUTS * (outputs / PANEL_COLUMNS), sizeof *out->blocks);
}

static void take_layer(struct bert_layer *out, struct cursor *cursor,
                       const struct bert_shape *shape)
{
    size_t width = shape->width;

    take_matrix(&out->attention_in, cursor, width, 3 * width);
    take_matrix(&out->attention_out, cursor, width, width);
    take_norm(&out->attention_norm, cursor, width);
    take_matrix(&out->expand, cursor, width, shape->inner_width);
    take_matrix(&out->contract, cursor, shape->inner_width, width);
    take_norm(&out->output_norm, cursor, width);
}

/* Points the model into the pack, and returns how much of it the header's checksum covers. */
static size_t lay_out(struct bert *out, struct arena *arena, struct cursor *cursor,
                      const struct header *header)
{
    const struct bert_shape *shape = &header->shape;
    size_t width = shape->width, scoring = shape->head == HEAD_SCORE;

    *out = (struct bert){.shape = *shape};
    cursor->size = sizeof *header;

    void *tables = take(cursor, tokenizer_size(&header->rules), 1);

    if (tables)
        out->tokenizer = tokenizer_at(tables, &header->rules);
    out->positions = take_floats(cursor, shape->longest * width);
    out->segments = take_floats(cursor, 2 * width);
    out->distance_bias =
        take_floats(cursor, shape->distance_bias ? (size_t)shape->heads * 2 * shape->longest : 0);
    take_norm(&out->embedding_norm, cursor, width);
    out->layers = arena_array(arena, shape->layers, sizeof *out->layers);
    for (size_t i = 0; i < shape->layers; i++)
        take_layer(&out->layers[i], cursor, shape);
    out->pooler = take_floats(cursor, scoring * width * width);
    out->pooler_bias = take_floats(cursor, scoring * width);
    out->classifier = take_floats(cursor, scoring * width);
    out->classifier_bias = take_floats(cursor, scoring);

    size_t checked_size = cursor->size;

    out->words = take(cursor, shape->words, bert_word_size(shape));
    return checked_size;
}

static uint64_t checksum(const char *bytes, size_t checked_size)
{
    return mapping_checksum(span_slice((struct span){bytes, checked_size},
                                       offsetof(struct header, checked_size), checked_size));
}

/* Changes whenever one of the model's files does. */
static uint64_t fingerprint(struct arena *arena, const char *folder)
{
    uint64_t hash = PACK_VERSION;

    for (const char *const *name = checkpoint_files; *name; name++) {
        struct stat status;

        if (stat(path_join(arena, folder, *name), &status) < 0)
            status = (struct stat){0};

        int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};

        hash = hash_quick((struct span){(const char *)facts, sizeof facts}, hash);
    }
    return hash;
}

static bool adopt(struct pack *out, struct arena *arena, struct span bytes, uint64_t source,
                  bool quantized)
{
    const struct header *header = (const struct header *)bytes.data;
    struct cursor cursor = {(char *)bytes.data, 0, quantized};

    if (bytes.length < sizeof *header || header->source != source ||
        header->checked_size < sizeof *header || header->checked_size > bytes.length ||
        header->checksum != checksum(bytes.data, header->checked_size))
        return false;
    out->id = hash_format(arena, header->digest, ID_DIGITS);
    return lay_out(&out->model, arena, &cursor, header) == header->checked_size &&
           cursor.size == bytes.length;
}

/* `out` lives in `arena`, and all that was read to make it in `scratch`. */
static struct error *build(struct span *out, struct arena *arena, struct arena *scratch,
                           const char *folder, uint64_t source, bool quantized)
{
    struct cursor cursor = {.quantized = quantized};
    struct checkpoint checkpoint;
    struct bert model;
    struct error *err;

    if ((err = checkpoint_describe(&checkpoint, scratch, folder)) ||
        (err = checkpoint_open_weights(&checkpoint)))
        return err;

    struct header plan = {
        .source = source, .shape = checkpoint.shape, .rules = checkpoint.vocabulary.rules};

    memcpy(plan.digest, checkpoint.digest, HASH_BYTES);
    plan.checked_size = lay_out(&model, scratch, &cursor, &plan);
    cursor.base = arena_alloc(arena, cursor.size);
    lay_out(&model, scratch, &cursor, &plan);
    if ((err = checkpoint_load(&checkpoint, &model)))
        return err;

    struct header *header = memcpy(cursor.base, &plan, sizeof plan);

    header->checksum = checksum(cursor.base, header->checked_size);
    *out = (struct span){cursor.base, cursor.size};
    return NULL;
}

static const char *pack_path(struct arena *arena, const char *folder, bool quantized)
{
    const char *place =
        hash_hex(arena, span_of(text_or(path_real(arena, folder), folder)), ID_DIGITS);

    return hub_user_cache(
        arena, arena_printf(arena, "doxa/models/%s.%s", place, quantized ? "int8" : "float"));
}

struct error *pack_open(struct pack *out, struct arena *arena, const char *folder, bool quantized)
{
    uint64_t source = fingerprint(arena, folder);
    struct span bytes = {0};

    out->path = pack_path(arena, folder, quantized);
    if (!error_failed(mapping_open(&bytes, arena, out->path)) &&
        adopt(out, arena, bytes, source, quantized))
        return NULL;

    struct arena *scratch = arena_new();
    struct error *err = build(&bytes, arena, scratch, folder, source, quantized);

    arena_free(scratch);
    if (err)
        return err;
    error_free(file_replace(out->path, bytes, false));
    adopt(out, arena, bytes, source, quantized);
    return NULL;
}

void pack_discard(const struct pack *pack)
{
    unlink(pack->path);
}
