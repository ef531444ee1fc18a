#include "base/word_set.h"

struct strings word_set_of(struct arena *arena, const char *text)
{
    struct strings words = text_split(arena, text_slug_whole(arena, text), '-');

    strings_sort_unique(&words);
    return words;
}

size_t word_set_shared(const struct strings *a, const struct strings *b)
{
    size_t shared = 0;

    for (size_t i = 0, k = 0; i < a->count && k < b->count;) {
        int order = strcmp(a->items[i], b->items[k]);

        shared += order == 0;
        i += order <= 0;
        k += order >= 0;
    }
    return shared;
}
