#include "index/vectors.h"

#include "base/file.h"
#include "base/path.h"
#include "encoder/mapping.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Loops of a fixed length are ones that compilers vectorise. */
enum { STRIP = 128, MOST_DIMENSIONS = 1 << 14, PRUNE_WAIT_MS = 10000 };

/* The key is copied here so that a look-up need not touch the file, which is far larger. */
struct keyed_vector {
    uint64_t key;
    const struct vector *vector;
};

struct vectors {
    struct arena *arena;
    const char *path;
    size_t dimensions, file_size;
    bool starts_afresh; /* the file's records are of no use */
    struct keyed_vector *entries;
    uint32_t *slots; /* a hash table of places in `entries`, plus one */
    size_t count, capacity;
    struct {
        ARRAY_OF(const struct vector *);
    } unsaved;
};

static size_t record_size(size_t dimensions)
{
    return sizeof(struct vector) + (dimensions + STRIP - 1) / STRIP * STRIP;
}

#if defined(__x86_64__) && defined(__GLIBC__)
__attribute__((target_clones("avx2", "default")))
#endif
static int32_t
dot(const int8_t *a, const int8_t *b, size_t dimensions)
{
    int32_t sum = 0;

    for (size_t start = 0; start < dimensions; start += STRIP)
        for (size_t i = 0; i < STRIP; i++)
            sum += (a + start)[i] * (b + start)[i];
    return sum;
}

float vector_cosine(const struct vector *a, const struct vector *b)
{
    return (float)dot(a->values, b->values, a->dimensions) /
           sqrtf((float)a->squares * (float)b->squares);
}

struct vector *vector_new(struct arena *arena, uint64_t key, const float *values, size_t dimensions)
{
    struct vector *vector = arena_alloc(arena, record_size(dimensions));
    float largest = 0;

    for (size_t i = 0; i < dimensions; i++)
        largest = fmaxf(largest, fabsf(values[i]));
    for (size_t i = 0; i < dimensions; i++)
        vector->values[i] =
            (int8_t)(isnormal(largest) ? lrintf(values[i] / largest * INT8_MAX) : 1);
    vector->key = key;
    vector->dimensions = (uint32_t)dimensions;
    vector->squares = (uint32_t)dot(vector->values, vector->values, dimensions);
    return vector;
}

/* The key's slot, or the empty one where it belongs. */
static uint32_t *slot_of(const struct vectors *vectors, uint64_t key)
{
    for (size_t at = key;; at++) {
        uint32_t *slot = &vectors->slots[at & (vectors->capacity - 1)];

        if (!*slot || vectors->entries[*slot - 1].key == key)
            return slot;
    }
}

static void make_room(struct vectors *vectors, size_t count)
{
    const struct keyed_vector *old = vectors->entries;

    if (2 * count < vectors->capacity)
        return;
    for (vectors->capacity = 2; vectors->capacity <= 2 * count;)
        vectors->capacity *= 2;
    vectors->slots = arena_array(vectors->arena, vectors->capacity, sizeof *vectors->slots);
    vectors->entries = arena_array(vectors->arena, vectors->capacity / 2, sizeof *old);
    for (uint32_t i = 0; i < vectors->count; i++) {
        vectors->entries[i] = old[i];
        *slot_of(vectors, old[i].key) = i + 1;
    }
}

static void insert(struct vectors *vectors, const struct vector *vector)
{
    make_room(vectors, vectors->count + 1);

    uint32_t *slot = slot_of(vectors, vector->key);

    if (!*slot)
        *slot = (uint32_t)++vectors->count;
    vectors->entries[*slot - 1] = (struct keyed_vector){vector->key, vector};
}

/* The first record gives the size of all. */
static void read_records(struct vectors *vectors, struct span bytes)
{
    size_t dimensions =
        bytes.length > sizeof(struct vector) ? ((const struct vector *)bytes.data)->dimensions : 0;
    size_t size = record_size(dimensions);

    if (!dimensions || dimensions > MOST_DIMENSIONS)
        return;
    make_room(vectors, bytes.length / size);
    for (size_t at = 0; at + size <= bytes.length; at += size) {
        const struct vector *vector = (const struct vector *)(bytes.data + at);

        if (vector->dimensions == dimensions && vector->squares &&
            vector->squares == (uint32_t)dot(vector->values, vector->values, dimensions))
            insert(vectors, vector);
    }
    vectors->dimensions = dimensions;
}

struct vectors *vectors_open(struct arena *arena, const char *path)
{
    struct vectors *vectors = arena_alloc(arena, sizeof *vectors);
    struct span bytes = {0};

    *vectors = (struct vectors){.arena = arena, .path = path};
    make_room(vectors, 0);
    if (!error_failed(mapping_open(&bytes, arena, path)))
        read_records(vectors, bytes);
    vectors->file_size = bytes.length;
    vectors->starts_afresh = bytes.length && !vectors->count;
    return vectors;
}

size_t vectors_count(const struct vectors *vectors)
{
    return vectors->count;
}

const struct vector *vectors_find(const struct vectors *vectors, uint64_t key)
{
    uint32_t slot = *slot_of(vectors, key);

    return slot ? vectors->entries[slot - 1].vector : NULL;
}

bool vectors_expect(struct vectors *vectors, size_t dimensions)
{
    bool forgets = vectors->count && dimensions != vectors->dimensions;

    if (forgets) {
        *vectors = (struct vectors){vectors->arena, vectors->path, .starts_afresh = true};
        make_room(vectors, 0);
    }
    vectors->dimensions = dimensions;
    return forgets;
}

void vectors_add(struct vectors *vectors, uint64_t key, const float *values, size_t dimensions)
{
    const struct vector *vector = vector_new(vectors->arena, key, values, dimensions);

    vectors_expect(vectors, dimensions);
    insert(vectors, vector);
    ARRAY_PUSH(vectors->arena, &vectors->unsaved, vector);
}

static struct error *lock(struct arena *arena, const char *path, int64_t wait_ms)
{
    return file_lock(arena, path_join(arena, path_parent(arena, path), "vectors.lock"), wait_ms);
}

/* A torn record is filled out rather than cut off, since others may have the file mapped. */
static struct error *append(struct arena *scratch, const char *path, struct span records,
                            size_t size)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);

    if (fd < 0)
        return error_errno("cannot write %s", path);

    size_t torn = (size_t)lseek(fd, 0, SEEK_END) % size;
    struct span filling = {arena_alloc(scratch, size), torn ? size - torn : 0};
    struct error *err = file_write_all(fd, filling) && file_write_all(fd, records)
                            ? NULL
                            : error_errno("cannot write %s", path);

    close(fd);
    return err;
}

struct error *vectors_save(struct vectors *vectors, int64_t wait_ms)
{
    if (!vectors->unsaved.count)
        return NULL;

    struct arena *scratch = arena_new();
    struct buffer records = buffer_new(scratch);
    size_t size = record_size(vectors->dimensions);
    struct error *err = lock(scratch, vectors->path, wait_ms);

    ARRAY_EACH (vector, &vectors->unsaved)
        buffer_add(&records, (const char *)*vector, size);
    if (!err && vectors->starts_afresh)
        unlink(vectors->path);
    if (!err && !(err = append(scratch, vectors->path, buffer_span(&records), size))) {
        vectors->unsaved.count = 0;
        vectors->starts_afresh = false;
    }
    arena_free(scratch);
    return err;
}

/* Writes in the order of `keys`, so that a search reads the file from front to back. */
static struct error *keep_only(struct arena *scratch, const char *path, const uint64_t *keys,
                               size_t count)
{
    const struct vectors *old = vectors_open(scratch, path);
    struct vectors kept = {.arena = scratch};
    size_t size = record_size(old->dimensions);

    make_room(&kept, old->count);
    for (size_t i = 0; i < count; i++) {
        const struct vector *vector = vectors_find(old, keys[i]);

        if (vector && !vectors_find(&kept, keys[i])) {
            insert(&kept, vector);
            ARRAY_PUSH(scratch, &kept.unsaved, vector);
        }
    }
    if (kept.count * size == old->file_size)
        return NULL;

    char *records = arena_array(scratch, kept.count, size);

    for (size_t i = 0; i < kept.count; i++)
        memcpy(records + i * size, kept.unsaved.items[i], size);
    return file_replace(path, (struct span){records, kept.count * size}, false);
}

struct error *vectors_keep_only(const char *path, const uint64_t *keys, size_t count)
{
    struct stat status;

    /* A cloned vault could hold a link here, to a file that is not ours to rewrite. */
    if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;

    struct arena *scratch = arena_new();
    struct error *err = lock(scratch, path, PRUNE_WAIT_MS);

    if (!err)
        err = keep_only(scratch, path, keys, count);
    arena_free(scratch);
    return err;
}
