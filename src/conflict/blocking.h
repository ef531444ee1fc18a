/* Keys under which an index files a claim, so that only claims with a key in common are compared.
 */
#pragma once

#include "conflict/conflict.h"

enum key_kind {
    KEY_EXACT,   /* its claims say the same but for a value or a "not": compare however many */
    KEY_LOOSE,   /* they share two words: worth comparing only where few do */
    KEY_SUBJECT, /* they mention one subject, and perhaps give it different values */
};

/* The kind is in a key's two lowest bits. Keys are for the cache only, as hash_quick is. */
struct blocking_keys {
    ARRAY_OF(uint64_t);
};

static inline enum key_kind key_kind(uint64_t key)
{
    return (enum key_kind)(key & 3);
}

/* The key under which a claim is filed for one of its stated values. */
uint64_t blocking_subject_key(const struct sentence *sentence, const struct stated_value *stated);
/* Sorts them as an index does, as signed numbers, and drops repeats. */
void blocking_keys_sort(struct blocking_keys *keys);
/* Sorted, without repeats; about ten for a sentence, and a bounded number for any claim. */
struct blocking_keys blocking_keys(struct arena *arena, const struct parsed_sentence *parsed);
