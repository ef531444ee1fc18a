#include "query/displacing.h"

#include "base/word_set.h"
#include "index/index.h"
#include "index/languages.h"
#include "index/terms.h"

/* Of the words of the one that has fewer. */
static const double SHARED_WORDS = 0.5;

static const struct strings *words_of(struct strings *words, struct arena *arena,
                                      const struct memory *memory)
{
    if (!words->count) {
        *words = terms_telling(arena, memory->text, LANGUAGE_ENGLISH);
        strings_sort_unique(words);
    }
    return words;
}

static bool have_much_in_common(const struct strings *a, const struct strings *b)
{
    size_t shared = word_set_shared(a, b), fewer = a->count < b->count ? a->count : b->count;

    return shared && (double)shared >= (double)fewer * SHARED_WORDS;
}

struct displacement *displacements_among(struct note_cache *note_cache,
                                         const struct memories *memories)
{
    struct arena *arena = note_cache->arena;
    struct strings *words = arena_array(arena, memories->count, sizeof *words);
    bool *takes_part = arena_array(arena, memories->count, sizeof *takes_part);
    struct displacement *results = arena_array(arena, memories->count, sizeof *results);
    struct memories compared = {0};

    for (size_t i = 0; i < memories->count; i++) {
        const struct memory *a = memories->items[i];

        takes_part[i] = a->rivals.count > 0;
        for (size_t k = 0; a->claim && k < i; k++) {
            const struct memory *b = memories->items[k];

            if (b->claim && !text_equal(a->text_hash, b->text_hash) &&
                (memory_outranks(arena, a, b) || memory_outranks(arena, b, a)) &&
                have_much_in_common(words_of(&words[i], arena, a), words_of(&words[k], arena, b)))
                takes_part[i] = takes_part[k] = true;
        }
    }
    for (size_t i = 0; i < memories->count; i++)
        if (takes_part[i])
            ARRAY_PUSH(arena, &compared, memories->items[i]);
    if (!compared.count)
        return results;

    /* Loading a note looks up each claim, and outside a snapshot each look-up takes a lock. */
    struct db *db = &note_cache->vault->index->db;

    db_script(db, "SAVEPOINT displacing");

    const struct displacement *found = displacements_find(note_cache, &compared);

    sqlite3_exec(db->handle, "RELEASE displacing", NULL, NULL, NULL);
    for (size_t i = 0; i < memories->count; i++)
        if (takes_part[i])
            results[i] = *found++;
    return results;
}
