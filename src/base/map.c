#include "base/map.h"

#include "base/hash.h"

#include <string.h>

static struct map_slot *slot_for(const struct map *map, const char *key)
{
    size_t mask = map->capacity - 1, at = (size_t)hash_quick(span_of(key), 0) & mask;

    while (map->slots[at].key && strcmp(map->slots[at].key, key) != 0)
        at = (at + 1) & mask;
    return &map->slots[at];
}

void *map_get(const struct map *map, const char *key)
{
    return map->count && key ? slot_for(map, key)->value : NULL;
}

static void grow(struct map *map, struct arena *arena)
{
    struct map old = *map;

    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = arena_array(arena, map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key) = old.slots[i];
}

void map_put(struct map *map, struct arena *arena, const char *key, const void *value)
{
    if (map->count >= map->capacity / 2)
        grow(map, arena);

    struct map_slot *slot = slot_for(map, key);

    map->count += !slot->key;
    *slot = (struct map_slot){key, (void *)value};
}

void *map_ensure(struct map *map, struct arena *arena, const char *key, size_t size)
{
    void *value = map_get(map, key);

    if (!value)
        map_put(map, arena, arena_strdup(arena, key), value = arena_alloc(arena, size));
    return value;
}
