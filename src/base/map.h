/* A hash table from strings to pointers. All zeros is empty. */
#pragma once

#include "base/arena.h"

struct map_slot {
    const char *key;
    void *value;
};

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

/* NULL for a key that is absent, or NULL itself. */
void *map_get(const struct map *map, const char *key);
/* The key is borrowed, and must live as long as the map. */
void map_put(struct map *map, struct arena *arena, const char *key, const void *value);
/* The value, which for a new key is `size` zeroed bytes. The key is copied. */
void *map_ensure(struct map *map, struct arena *arena, const char *key, size_t size)
    __attribute__((returns_nonnull));
