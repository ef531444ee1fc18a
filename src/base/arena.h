/* Region allocation: everything that one request allocates is freed together. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct arena;

/* Running out of memory aborts: every write is atomic, so nothing is lost. */
void *memory_or_abort(void *allocation) __attribute__((returns_nonnull));
/* Lets a program end in its own way first. Call it before any thread starts. */
void memory_when_exhausted(void (*give_up)(void));

struct arena *arena_new(void);
/* Runs the deferred releases, newest first, then frees the memory. Accepts NULL. */
void arena_free(struct arena *arena);
/* Ties a resource that another library owns to the arena's life. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);
/* Has `other`, which may be NULL, freed when `arena` is. */
void arena_adopt(struct arena *arena, struct arena *other);

/* Zeroed, and aligned for any scalar type. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_array(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* An allocation of `size` that starts with the bytes of `old`, which stay valid. The arena's latest
 * allocation grows where it is. */
void *arena_enlarge(struct arena *arena, void *old, size_t old_size, size_t size)
    __attribute__((returns_nonnull));
char *arena_strndup(struct arena *arena, const char *text, size_t length);
/* NULL stays NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* A growable array: `struct claims { ARRAY_OF(struct claim); };`. All zeros is empty. */
#define ARRAY_OF(type) \
    type *items; \
    size_t count, capacity

/* Appends a value. Pointers to earlier items may go stale. */
#define ARRAY_PUSH(arena, array, ...) \
    do { \
        (array)->items = arena_make_room((arena), (array)->items, (array)->count, \
                                         &(array)->capacity, sizeof(__typeof__(*(array)->items))); \
        (array)->items[(array)->count] = (__VA_ARGS__); \
        (array)->count++; \
    } while (0)

#define ARRAY_SORT(array, compare) \
    array_sort((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), (compare))

/* Declares `item` as a pointer to each item in turn. */
#define ARRAY_EACH(item, array) \
    for (__typeof__(*(array)->items) *item = (array)->items; \
         (item) && (item) < (array)->items + (array)->count; (item)++)

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
