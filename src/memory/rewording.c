#include "memory/rewording.h"

#include "base/word_set.h"

/* A rewording shares the rarest words of the old text, so few claims need to be compared with it.
 */
enum { MOST_COMPARED = 64 };

/* The share of words that two wordings of one claim have in common, at the least. */
static const double SAME_CLAIM = 0.5;

struct worded_claim {
    struct memory *memory;
    const char *ref;
    struct strings words; /* sorted */
};

/* The claims that have one word. Those before `first` have been given an id since. */
struct claims_with_word {
    ARRAY_OF(const struct worded_claim *);
    size_t first;
};

struct worded_note {
    const struct loaded_note *loaded_note;
    struct map by_word;
};

static void read_note(struct worded_note *out, struct arena *arena,
                      const struct loaded_note *loaded_note)
{
    *out = (struct worded_note){.loaded_note = loaded_note};
    ARRAY_EACH (memory, &loaded_note->claims) {
        if (memory->id || memory->own_stamp)
            continue;

        struct worded_claim *claim = arena_alloc(arena, sizeof *claim);

        *claim = (struct worded_claim){memory, memory_ref(arena, memory),
                                       word_set_of(arena, memory->text)};
        ARRAY_EACH (word, &claim->words) {
            struct claims_with_word *claims =
                map_ensure(&out->by_word, arena, *word, sizeof *claims);

            ARRAY_PUSH(arena, claims, claim);
        }
    }
}

static double share_of_words(const struct strings *a, const struct strings *b)
{
    size_t shared = word_set_shared(a, b);

    if (!shared)
        return 0;
    return (double)shared / (double)(a->count > b->count ? a->count : b->count);
}

double rewording_likeness(struct arena *arena, const char *a, const char *b)
{
    struct strings first = word_set_of(arena, a), second = word_set_of(arena, b);

    return share_of_words(&first, &second);
}

struct word_lists {
    ARRAY_OF(struct claims_with_word);
};

static int rarest_first(const void *a, const void *b)
{
    const struct claims_with_word *one = a, *other = b;

    return COMPARE(one->count - one->first, other->count - other->first);
}

static struct word_lists lists_for(struct arena *arena, const struct worded_note *note,
                                   const struct strings *words)
{
    struct word_lists lists = {0};

    ARRAY_EACH (word, words) {
        struct claims_with_word *claims = map_get(&note->by_word, *word);

        if (!claims)
            continue;
        while (claims->first < claims->count && claims->items[claims->first]->memory->id)
            claims->first++;
        ARRAY_PUSH(arena, &lists, *claims);
    }
    ARRAY_SORT(&lists, rarest_first);
    return lists;
}

struct memory *rewordings_find(struct rewordings *rewordings, struct arena *arena,
                               const struct loaded_note *loaded_note, const struct old_wording *old,
                               const struct map *taken)
{
    struct worded_note *note =
        map_ensure(&rewordings->by_path, arena, loaded_note->path, sizeof *note);

    if (note->loaded_note != loaded_note)
        read_note(note, arena, loaded_note);

    struct arena *scratch = arena_new();
    struct strings words = word_set_of(scratch, old->text);
    struct word_lists lists = lists_for(scratch, note, &words);
    struct memory *best = NULL;
    double most = SAME_CLAIM;
    size_t compared = 0;

    ARRAY_EACH (claims, &lists) {
        for (size_t i = claims->first; i < claims->count && compared < MOST_COMPARED; i++) {
            const struct worded_claim *claim = claims->items[i];

            if (claim->memory->id || claim->memory->since < old->day ||
                map_get(taken, claim->ref) || map_get(&old->neighbours, claim->memory->text_hash))
                continue;

            double share = share_of_words(&words, &claim->words);

            compared++;
            if (share > most || (!best && share >= most)) {
                most = share;
                best = claim->memory;
            }
        }
    }
    arena_free(scratch);
    return best;
}
