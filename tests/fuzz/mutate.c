/* Random bytes seldom leave JSON valid, so most mutations of a line of JSON change one value. */
#include "fuzz.h"

#include "note/splice.h"

#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

enum { GROWTH = 64 };

/* Where a value stands. */
struct slot {
    json_t *holder, *value;
    const char *key;
    size_t index;
};

struct mutation {
    struct arena *arena;
    unsigned seed;
    ARRAY_OF(struct slot);
};

static size_t below(struct mutation *mutation, size_t bound)
{
    return (size_t)rand_r(&mutation->seed) % bound;
}

static void find_slots(struct mutation *mutation, json_t *holder)
{
    const char *key;
    json_t *value;
    size_t index;

    json_object_foreach (holder, key, value) {
        ARRAY_PUSH(mutation->arena, mutation, (struct slot){holder, value, key, 0});
        find_slots(mutation, value);
    }
    json_array_foreach (holder, index, value) {
        ARRAY_PUSH(mutation->arena, mutation, (struct slot){holder, value, NULL, index});
        find_slots(mutation, value);
    }
}

static const char *mutated_text(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    char *copy = memcpy(arena_alloc(arena, length + GROWTH), text, length);

    length = LLVMFuzzerMutate((uint8_t *)copy, length, length + GROWTH);
    return text_valid(arena, (struct span){copy, length});
}

/* A new reference. */
static json_t *new_value(struct mutation *mutation, const json_t *old)
{
    static const char *const odd[] = {"null",
                                      "true",
                                      "false",
                                      "0",
                                      "-1",
                                      "1",
                                      "0.5",
                                      "1e308",
                                      "-1e308",
                                      "65536",
                                      "[]",
                                      "{}",
                                      "\"\"",
                                      "\"nan\"",
                                      "[[null]]",
                                      "\"\\n\"",
                                      "4294967296",
                                      "9223372036854775807",
                                      "-9223372036854775808"};
    size_t choice = below(mutation, 4);

    if (choice == 0)
        return json_deep_copy(mutation->items[below(mutation, mutation->count)].value);
    if (choice > 1 && json_is_string(old))
        return json_text(mutated_text(mutation->arena, json_string_value(old)));
    if (choice > 1 && json_is_integer(old))
        return json_integer(json_integer_value(old) ^ (1 << below(mutation, 8)));
    return json_loads(odd[below(mutation, COUNT_OF(odd))], JSON_DECODE_ANY, NULL);
}

static void change_slot(struct mutation *mutation)
{
    enum { REMOVE, ADD, CHOICES = 6 };
    struct slot slot = mutation->items[below(mutation, mutation->count)];
    struct slot other = mutation->items[below(mutation, mutation->count)];
    size_t choice = below(mutation, CHOICES);
    const char *key = arena_strdup(mutation->arena, slot.key);

    if (choice == REMOVE && key)
        json_object_del(slot.holder, key);
    else if (choice == REMOVE)
        json_array_remove(slot.holder, slot.index);
    else if (choice == ADD && key)
        json_object_set_new(slot.holder, text_or(other.key, key), json_deep_copy(other.value));
    else if (choice == ADD)
        json_array_insert_new(slot.holder, slot.index, json_deep_copy(slot.value));
    else if (key)
        json_object_set_new(slot.holder, key, new_value(mutation, slot.value));
    else
        json_array_set_new(slot.holder, slot.index, new_value(mutation, slot.value));
}

/* The input with one value changed in the line around `at`. No data if that is not JSON. */
static struct span change_line(struct mutation *mutation, struct span input, size_t at)
{
    size_t start = line_start(input, at);
    struct span rest = span_slice(input, start, input.length), line = fuzz_line(&rest);
    struct buffer changed = buffer_new(mutation->arena);
    json_t *json;

    error_free(json_parse(&json, mutation->arena, line));
    find_slots(mutation, json);
    if (!mutation->count)
        return (struct span){0};
    change_slot(mutation);
    buffer_add(&changed, input.data, start);
    buffer_add_text(&changed, json_format(mutation->arena, json));
    buffer_add_span(&changed, span_slice(input, start + line.length, input.length));
    return buffer_span(&changed);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    struct mutation mutation = {.arena = arena_new(), .seed = seed};
    struct span changed = {0};

    if (size && below(&mutation, 4))
        changed = change_line(&mutation, (struct span){(char *)data, size}, below(&mutation, size));
    if (changed.data && changed.length <= room)
        memcpy(data, changed.data, size = changed.length);
    else
        size = LLVMFuzzerMutate(data, size, room);
    arena_free(mutation.arena);
    return size;
}
