/* Setting what one mind holds beside what another does. */
#pragma once

#include "conflict/conflict.h"
#include "memory/memory.h"

/* A memory's words, read as if it did not matter who holds them. */
struct view {
    const struct memory *memory;
    struct parsed_sentence parsed;
};

struct views {
    ARRAY_OF(struct view);
};

/* Whether it is a claim that is held today: alive, applying, and not lapsed. */
bool memory_is_held(const struct memory *memory);
struct views views_of(struct arena *arena, struct vault *vault, const struct memories *memories);
/* CONFLICT_DUPLICATE if they say the same. A desire is compared only with a desire, and so on. */
struct finding views_compare(const struct view *a, const struct view *b);
