/* One model's vectors, by the key of their text: a file that is only appended to, and mapped.
 * Readers take no lock. A record that is damaged or half written counts as absent. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct vector {
    uint64_t key;
    uint32_t squares; /* the sum over `values`: both the vector's length and its checksum */
    uint32_t dimensions;
    int8_t values[]; /* padded with zeros */
};

struct vectors;

/* A file that cannot be read is an empty one. */
struct vectors *vectors_open(struct arena *arena, const char *path);
size_t vectors_count(const struct vectors *vectors);
const struct vector *vectors_find(const struct vectors *vectors, uint64_t key);

struct vector *vector_new(struct arena *arena, uint64_t key, const float *values,
                          size_t dimensions);
/* Both have the same dimensions. */
float vector_cosine(const struct vector *a, const struct vector *b);

/* Forgets all vectors if they have other dimensions than these, and says whether it did. */
bool vectors_expect(struct vectors *vectors, size_t dimensions);
/* Expects its dimensions, and keeps a vector in memory. */
void vectors_add(struct vectors *vectors, uint64_t key, const float *values, size_t dimensions);
/* Appends those that were added. Gives up if another writer takes more than `wait_ms`. */
struct error *vectors_save(struct vectors *vectors, int64_t wait_ms);
/* Rewrites the file with only these keys, unless that is all that it holds. */
struct error *vectors_keep_only(const char *path, const uint64_t *keys, size_t count);
