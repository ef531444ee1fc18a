#include "conflict/nearness.h"

#include "base/map.h"

#include <math.h>

/* A word that more claims have says too little to be worth following. */
enum { MOST_NEIGHBOURS = 40, MOST_CLAIMS_FOR_WORD = 300, MOST_WORDS = 80 };

static const float CONTEXT_WEIGHT = 0.5F, SAME_SECTION = 0.2F, SAME_NOTE = 0.6F;

/* A word, with the claims that have it and its weight in each. */
struct word_claims {
    struct near_claims claims;
};

struct weighed_word {
    struct word_claims *word;
    float weight;
};

struct weighed_words {
    ARRAY_OF(struct weighed_word);
};

struct claim_words {
    struct arena *arena;
    struct map words; /* to struct word_claims */
    struct weighed_words *of_claim;
};

/* `claudePanel.ts` and "Claude panel" share two words. */
static const char *split_identifiers(struct arena *arena, const char *text)
{
    struct buffer split = buffer_new(arena);

    for (const char *at = text; *at; at++) {
        bool is_hump = at > text && at[-1] >= 'a' && at[-1] <= 'z' && *at >= 'A' && *at <= 'Z';

        if (is_hump || (is_punctuation(*at) && *at != '\''))
            buffer_add_char(&split, ' ');
        if (!is_punctuation(*at) || *at == '\'')
            buffer_add_char(&split, *at);
    }
    return split.data;
}

static void add_word(struct claim_words *index, uint32_t claim, const char *name, float weight)
{
    struct word_claims *word = map_ensure(&index->words, index->arena, name, sizeof *word);
    size_t count = word->claims.count;

    if ((count && word->claims.items[count - 1].position == claim) ||
        index->of_claim[claim].count >= MOST_WORDS)
        return;
    ARRAY_PUSH(index->arena, &word->claims, (struct near_claim){claim, 0});
    ARRAY_PUSH(index->arena, &index->of_claim[claim], (struct weighed_word){word, weight});
}

static void add_text(struct claim_words *index, uint32_t claim, const struct sentence *sentence,
                     const char *text, float weight)
{
    struct arena *scratch = arena_new();
    const char *forms[] = {split_identifiers(scratch, text), text};
    const char *world = arena_printf(scratch, "%s\n%s", text_or(sentence->holder, ""),
                                     text_or(sentence->scope, ""));

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tokens tokens = tokens_read(scratch, forms[i]);

        ARRAY_EACH (token, &tokens) {
            if (!token_is_content(token) || is_digit(*token->text))
                continue;
            add_word(index, claim, arena_printf(scratch, "%s\n%s", world, token->meaning.stem),
                     weight);
            /* Two tools for one job are about one subject. */
            if (token->meaning.classes & WORD(SET))
                add_word(index, claim, arena_printf(scratch, "%s %d", world, token->meaning.set),
                         weight);
        }
    }
    arena_free(scratch);
}

/* Makes each claim's weights a vector of length 1, and copies them to the words. */
static void weigh(struct claim_words *index, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float length = 0;

        ARRAY_EACH (own, &index->of_claim[i]) {
            own->weight *= logf(1 + (float)count / (float)own->word->claims.count);
            length += own->weight * own->weight;
        }
        ARRAY_EACH (own, &index->of_claim[i])
            own->weight /= sqrtf(length);
    }
    for (size_t i = 0; i < count; i++)
        ARRAY_EACH (own, &index->of_claim[i])
            own->word->claims.count = 0;
    for (uint32_t i = 0; i < count; i++)
        ARRAY_EACH (own, &index->of_claim[i])
            ARRAY_PUSH(index->arena, &own->word->claims, (struct near_claim){i, own->weight});
}

static float discount(const struct sentence *a, const struct sentence *b)
{
    if (!text_equal(a->path, b->path) || sentences_sum_up(a, b))
        return 1;
    return text_equal(a->headings, b->headings) ? SAME_SECTION : SAME_NOTE;
}

static int nearest_first(const void *a, const void *b)
{
    const struct near_claim *x = a, *y = b;
    int order = COMPARE(y->nearness, x->nearness);

    return order ? order : COMPARE(x->position, y->position);
}

void nearness_raise(struct near_claims *lists, struct arena *arena, size_t a, size_t b,
                    float nearness)
{
    const size_t ends[] = {a, b};

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct near_claims *list = &lists[ends[i]];
        size_t at = 0;

        while (at < list->count && list->items[at].position != ends[!i])
            at++;
        if (at == list->count)
            ARRAY_PUSH(arena, list, (struct near_claim){(uint32_t)ends[!i], 0});
        list->items[at].nearness = fmaxf(list->items[at].nearness, nearness);
    }
}

/* Adds up the cosine with each claim that shares a word. `sums` is all zeros before and after. */
static void find_sharing(struct near_claims *out, struct claim_words *index, size_t claim,
                         float *sums)
{
    out->count = 0;
    ARRAY_EACH (own, &index->of_claim[claim]) {
        if (own->word->claims.count > MOST_CLAIMS_FOR_WORD)
            continue;
        ARRAY_EACH (other, &own->word->claims) {
            if (other->position == claim)
                continue;
            if (sums[other->position] == 0)
                ARRAY_PUSH(index->arena, out, *other);
            sums[other->position] += own->weight * other->nearness;
        }
    }
    ARRAY_EACH (other, out) {
        other->nearness = sums[other->position];
        sums[other->position] = 0;
    }
}

struct near_claims *nearness_find(struct arena *arena, const struct sentence *claims, size_t count)
{
    struct claim_words index = {.arena = arena_new()};
    struct near_claims *lists = arena_array(arena, count, sizeof *lists), sharing = {0};
    float *sums = arena_array(index.arena, count, sizeof *sums);

    index.of_claim = arena_array(index.arena, count, sizeof *index.of_claim);
    for (uint32_t i = 0; i < count; i++) {
        add_text(&index, i, &claims[i], claims[i].text, 1);
        add_text(&index, i, &claims[i], sentence_nearest_context(index.arena, &claims[i]),
                 CONTEXT_WEIGHT);
    }
    weigh(&index, count);
    for (size_t i = 0; i < count; i++) {
        find_sharing(&sharing, &index, i, sums);
        ARRAY_EACH (other, &sharing)
            other->nearness *= discount(&claims[i], &claims[other->position]);
        ARRAY_SORT(&sharing, nearest_first);
        for (size_t j = 0; j < sharing.count && j < MOST_NEIGHBOURS; j++)
            nearness_raise(lists, arena, i, sharing.items[j].position, sharing.items[j].nearness);
    }
    arena_free(index.arena);
    return lists;
}
