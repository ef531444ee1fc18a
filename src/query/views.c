#include "query/views.h"

#include "query/sentences.h"

bool memory_is_held(const struct memory *memory)
{
    return memory_takes_part(memory) && !memory->dead && !memory->unborn && memory->applies &&
           !(memory->is_state && memory->attribution.lapsed);
}

struct views views_of(struct arena *arena, struct vault *vault, const struct memories *memories)
{
    struct views views = {0};

    ARRAY_EACH (memory, memories) {
        struct sentence sentence = memory_sentence(arena, vault, *memory);
        struct view view = {.memory = *memory};

        /* Each mind's notes have a folder of their own, which says nothing of their subject. */
        sentence.path = NULL;
        sentence.holder = "anyone";
        sentence_parse(&view.parsed, arena, &sentence);
        ARRAY_PUSH(arena, &views, view);
    }
    return views;
}

struct finding views_compare(const struct view *a, const struct view *b)
{
    if (!text_equal(state_kind(a->memory->kind), state_kind(b->memory->kind)))
        return (struct finding){0};
    return a->parsed.words == b->parsed.words
               ? (struct finding){.level = CONFLICT_DUPLICATE, .rule = "identical"}
               : sentences_compare(&a->parsed, &b->parsed);
}
