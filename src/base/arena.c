#include "base/arena.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation is a block of its own, so that overruns are seen. */
#ifdef DOXA_SANITIZE
enum { FIRST_BLOCK_SIZE = 0, LARGEST_BLOCK_SIZE = 0 };
#else
enum { FIRST_BLOCK_SIZE = 4096, LARGEST_BLOCK_SIZE = 1 << 20 };
#endif

struct arena_block {
    struct arena_block *next;
    alignas(max_align_t) char bytes[];
};

struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *resource;
};

struct arena {
    struct arena_block *blocks;
    struct deferred *deferred;
    char *spare;
    size_t spare_size, block_size;
};

static void (*when_exhausted)(void) = abort;

void memory_when_exhausted(void (*give_up)(void))
{
    when_exhausted = give_up;
}

void *memory_or_abort(void *allocation)
{
    if (allocation)
        return allocation;
    when_exhausted();
    abort();
}

struct arena *arena_new(void)
{
    struct arena *arena = memory_or_abort(calloc(1, sizeof *arena));

    arena->block_size = FIRST_BLOCK_SIZE;
    return arena;
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    for (struct deferred *entry = arena->deferred; entry; entry = entry->next)
        entry->release(entry->resource);
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;

        free(arena->blocks);
        arena->blocks = next;
    }
    free(arena);
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource)
{
    struct deferred *entry = arena_alloc(arena, sizeof *entry);

    *entry = (struct deferred){arena->deferred, release, resource};
    arena->deferred = entry;
}

static void free_adopted(void *arena)
{
    arena_free(arena);
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    arena_defer(arena, free_adopted, other);
}

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = memory_or_abort(calloc(1, sizeof *block + size));

    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

static size_t rounded_up(size_t size)
{
    return (size / alignof(max_align_t) + 1) * alignof(max_align_t);
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        abort();
    if (size >= arena->block_size / 2)
        return add_block(arena, size);

    size_t rounded = rounded_up(size);

    if (rounded > arena->spare_size) {
        arena->spare = add_block(arena, arena->block_size);
        arena->spare_size = arena->block_size;
        if (arena->block_size != LARGEST_BLOCK_SIZE)
            arena->block_size *= 2;
    }
    arena->spare += rounded;
    arena->spare_size -= rounded;
    return arena->spare - rounded;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / size)
        abort();
    return arena_alloc(arena, count * size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);

    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char short_text[256];
    va_list first_try;

    va_copy(first_try, arguments);
    int length = vsnprintf(short_text, sizeof short_text, format, first_try);
    va_end(first_try);

    if ((size_t)length < sizeof short_text)
        return arena_strndup(arena, short_text, (size_t)length);

    char *text = arena_alloc(arena, (size_t)length + 1);

    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_enlarge(struct arena *arena, void *old, size_t old_size, size_t size)
{
    size_t more = rounded_up(size) - rounded_up(old_size);
    bool is_latest = old_size && (uintptr_t)old + rounded_up(old_size) == (uintptr_t)arena->spare;

    if (is_latest && more <= arena->spare_size) {
        arena->spare += more;
        arena->spare_size -= more;
        return old;
    }

    void *larger = arena_alloc(arena, size);

    return old_size ? memcpy(larger, old, old_size) : larger;
}

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    /* Most arrays stay short, so one of large items starts with room for a single one. */
    enum { LARGE_ITEM = 256, FIRST_CAPACITY = 8 };

    if (count < *capacity)
        return items;

    bool is_own = count == *capacity;
    size_t least = size >= LARGE_ITEM ? 1 : FIRST_CAPACITY;

    *capacity = count * 2 > least ? count * 2 : least;
    if (*capacity > SIZE_MAX / size)
        abort();
    if (is_own)
        return arena_enlarge(arena, items, count * size, *capacity * size);
    return memcpy(arena_array(arena, *capacity, size), items, count * size);
}

void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
