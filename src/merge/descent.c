/* Which of a side's blocks are the base's: unchanged, moved, edited or replaced. */
#include "base/word_set.h"
#include "merge/blocks.h"

enum { ALIKE = 5, MOST_ALIKE = 10, BURIED = 20, NAMED = 80, SAME = 100, ID_ATTEMPTS = 3 };

/* What a block is compared by. */
struct traits {
    struct strings vocabulary; /* sorted */
    struct strings first_ids;  /* those that it would get, if it has none */
};

struct tracer {
    const struct merge *merge;
    const struct blocks *base, *side;
    struct descent descent;
    struct traits *of_base, *of_side;
};

/* From 0 to MOST_ALIKE. */
static unsigned likeness(const struct strings *a, const struct strings *b)
{
    size_t shared = word_set_shared(a, b);

    return shared ? (unsigned)(MOST_ALIKE * shared / (a->count > b->count ? a->count : b->count))
                  : 0;
}

bool blocks_are_alike(struct arena *arena, const struct block *a, const struct block *b)
{
    struct strings first = word_set_of(arena, a->key), second = word_set_of(arena, b->key);

    return likeness(&first, &second) >= ALIKE;
}

static struct traits traits_of(const struct merge *merge, const struct block *block)
{
    struct traits traits = {.vocabulary = word_set_of(merge->arena, block->key)};

    for (unsigned attempt = 0; block->claim && !block_id(block) && attempt < ID_ATTEMPTS; attempt++)
        ARRAY_PUSH(merge->arena, &traits.first_ids,
                   stamp_mint_id(merge->arena, merge->path, block->claim->text_hash, attempt));
    return traits;
}

static unsigned score_claims(const struct tracer *tracer, size_t old, size_t new, unsigned alike)
{
    const struct block *was = &tracer->base->items[old], *is = &tracer->side->items[new];
    const char *replaced = json_get_text(is->claim->stamp.keys, STAMP_SUPERSEDES);

    if ((block_id(is) && text_equal(block_id(is), block_id(was))) ||
        text_equal(is->claim->text_hash, was->claim->text_hash))
        return SAME;
    if (replaced && (text_equal(replaced, block_id(was)) ||
                     strings_contain(&tracer->of_base[old].first_ids, replaced)))
        return NAMED;
    if (block_replaces(tracer->merge, is, was))
        return BURIED + alike;
    /* A claim with an id of its own was added there, unless it was edited and then stamped. */
    return !block_id(is) || (!block_id(was) && alike >= ALIKE) ? 1 + alike : 0;
}

static unsigned score(size_t old, size_t new, const void *context)
{
    const struct tracer *tracer = context;
    const struct block *was = &tracer->base->items[old], *is = &tracer->side->items[new];

    if (tracer->descent.moved[old] || tracer->descent.origin[new] != UNMATCHED)
        return 0;

    unsigned alike = likeness(&tracer->of_base[old].vocabulary, &tracer->of_side[new].vocabulary);

    if (was->claim && is->claim)
        return score_claims(tracer, old, new, alike);
    if (was->claim && is->kind == BLOCK_GRAVE_LINK)
        return BURIED + alike;
    if (was->kind == BLOCK_BANNER || is->kind == BLOCK_BANNER || was->kind == BLOCK_GRAVE_LINK)
        return was->kind == is->kind && alike >= ALIKE ? alike : 0;
    return was->kind == is->kind || alike >= ALIKE ? 1 + alike : 0;
}

static void note_origins(const struct tracer *tracer, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        if (tracer->descent.heir[i] != UNMATCHED)
            tracer->descent.origin[tracer->descent.heir[i]] = i;
}

static void match_edits(const struct tracer *tracer, struct stretch stretch)
{
    if (stretch.old_start == stretch.old_end || stretch.new_start == stretch.new_end)
        return;
    for (size_t i = stretch.old_start; i < stretch.old_end; i++)
        tracer->of_base[i] = traits_of(tracer->merge, &tracer->base->items[i]);
    for (size_t i = stretch.new_start; i < stretch.new_end; i++)
        tracer->of_side[i].vocabulary =
            word_set_of(tracer->merge->arena, tracer->side->items[i].key);
    align_best(tracer->descent.heir, stretch, score, tracer);
    note_origins(tracer, stretch.old_start, stretch.old_end);
}

static void match_all_edits(const struct tracer *tracer)
{
    const struct descent *descent = &tracer->descent;
    size_t old = 0, new = 0;

    for (size_t i = 0; i < tracer->base->count; i++) {
        if (descent->heir[i] == UNMATCHED || descent->moved[i])
            continue;
        match_edits(tracer, (struct stretch){old, i, new, descent->heir[i]});
        old = i + 1;
        new = descent->heir[i] + 1;
    }
    match_edits(tracer, (struct stretch){old, tracer->base->count, new, tracer->side->count});
}

typedef const char *block_name(const struct block *block);

static const char *by_key(const struct block *block)
{
    return block->key;
}

static const char *by_words(const struct block *block)
{
    return block->claim ? block->claim->text_hash : NULL;
}

static const char *by_replaced_id(const struct block *block)
{
    return block->claim ? json_get_text(block->claim->stamp.keys, STAMP_SUPERSEDES) : NULL;
}

static void match_moves(const struct tracer *tracer, block_name *old_name, block_name *new_name)
{
    const struct descent *descent = &tracer->descent;
    struct map gone = {0};

    for (size_t i = tracer->base->count; i-- > 0;)
        if (descent->heir[i] == UNMATCHED && old_name(&tracer->base->items[i]))
            map_put(&gone, tracer->merge->arena, old_name(&tracer->base->items[i]),
                    &descent->heir[i]);
    for (size_t i = 0; i < tracer->side->count; i++) {
        size_t *heir = map_get(&gone, new_name(&tracer->side->items[i]));

        if (descent->origin[i] != UNMATCHED || !heir || *heir != UNMATCHED)
            continue;
        *heir = i;
        descent->origin[i] = (size_t)(heir - descent->heir);
        descent->moved[descent->origin[i]] = true;
    }
}

static struct strings keys_of(struct arena *arena, const struct blocks *blocks)
{
    struct strings keys = {0};

    ARRAY_EACH (block, blocks)
        ARRAY_PUSH(arena, &keys, block->key);
    return keys;
}

struct descent blocks_trace(const struct merge *merge, const struct blocks *base,
                            const struct blocks *side)
{
    struct arena *arena = merge->arena;
    const struct strings old = keys_of(arena, base), new = keys_of(arena, side);
    const struct tracer tracer = {merge,
                                  base,
                                  side,
                                  {align_equal(arena, &old, &new),
                                   arena_array(arena, base->count, sizeof(bool)),
                                   arena_array(arena, side->count, sizeof(size_t))},
                                  arena_array(arena, base->count, sizeof(struct traits)),
                                  arena_array(arena, side->count, sizeof(struct traits))};

    for (size_t i = 0; i < side->count; i++)
        tracer.descent.origin[i] = UNMATCHED;
    note_origins(&tracer, 0, base->count);
    match_moves(&tracer, by_key, by_key);
    match_all_edits(&tracer);
    match_moves(&tracer, block_id, block_id);
    match_moves(&tracer, by_words, by_words);
    match_moves(&tracer, block_id, by_replaced_id);
    return tracer.descent;
}
