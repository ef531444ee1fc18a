#include "memory/twins.h"

#include "index/lookup.h"

#include <assert.h>

struct twins {
    ARRAY_OF(struct memory *);
};

/* What tells equal words apart: their headings, or in code their folder or comment too. */
static const char *place_of(const struct claim *claim)
{
    return claim_is_code(claim) ? claim->context : claim->headings;
}

void twins_describe(json_t *entry, struct arena *arena, struct vault *vault,
                    const struct memory *memory)
{
    struct strings same_text = index_notes_with_text(arena, vault->index, memory->text_hash);
    struct strings paths = {0}, headings = {0};

    assert(memory->loaded_note);
    if (!memory->claim)
        return;
    ARRAY_EACH (path, &same_text)
        if (!text_equal(*path, memory->path) && paths.count < MOST_TWINS)
            ARRAY_PUSH(arena, &paths, *path);
    ARRAY_EACH (claim, &memory->loaded_note->note.claims) {
        if (!memory->has_twins)
            break;
        if (text_equal(claim->text_hash, memory->text_hash) && headings.count < MOST_TWINS &&
            !text_equal(place_of(claim), place_of(memory->claim)))
            ARRAY_PUSH(arena, &headings, place_of(claim));
    }
    json_set_present(entry, "headings", *place_of(memory->claim) ? place_of(memory->claim) : NULL);
    if (paths.count)
        json_object_set(entry, "elsewhere", strings_json(arena, &paths));
    if (headings.count)
        json_object_set(entry, "twins", strings_json(arena, &headings));
}

static const json_t *last_sighting(const struct ledger *ledger)
{
    const struct entry *entry = ledger_latest_with(ledger, "path", NULL);

    return entry ? entry->json : NULL;
}

bool twins_is_mistaken(struct arena *arena, const struct memory *memory)
{
    const json_t *seen = last_sighting(&memory->ledger);
    struct strings paths = json_strings(arena, json_object_get(seen, "elsewhere"));
    struct strings headings = json_strings(arena, json_object_get(seen, "twins"));

    return memory->claim && (strings_contain(&paths, memory->path) ||
                             strings_contain(&headings, place_of(memory->claim)));
}

/* The headings recorded for this occurrence of the words. NULL if no ledger is about it. */
static struct error *recorded_headings(const char **out, struct arena *arena, struct vault *vault,
                                       const struct memory *memory, size_t occurrence)
{
    const char *id = index_id_at_location(
        arena, vault->index,
        (struct ledger_location){NULL, memory->path, memory->text_hash, (int64_t)occurrence});
    struct ledger ledger = {0};
    struct error *err = id ? vault_read_ledger(&ledger, arena, vault, id) : NULL;
    const json_t *seen = last_sighting(&ledger);

    *out = seen ? text_or(json_get_text(seen, "headings"), "") : NULL;
    return err;
}

static struct error *renumber(const struct twins *twins, struct arena *arena, struct vault *vault)
{
    bool placed[MOST_TWINS] = {0}, taken[MOST_TWINS] = {0};
    const char *headings;
    struct error *err;

    assert(twins->count <= MOST_TWINS);

    for (size_t number = 0; number < twins->count; number++) {
        if ((err = recorded_headings(&headings, arena, vault, twins->items[0], number)))
            return err;
        for (size_t step = 0; headings && !taken[number] && step < twins->count; step++) {
            size_t i = (number + step) % twins->count;

            if (!placed[i] && text_equal(place_of(twins->items[i]->claim), headings)) {
                twins->items[i]->occurrence = (int64_t)number;
                placed[i] = taken[number] = true;
            }
        }
    }
    for (size_t i = 0, number = 0; i < twins->count; i++) {
        while (!placed[i] && taken[number])
            number++;
        if (!placed[i])
            twins->items[i]->occurrence = (int64_t)number++;
    }
    return NULL;
}

struct error *twins_renumber(struct loaded_note *loaded_note, struct arena *arena,
                             struct vault *vault)
{
    struct map by_words = {0};
    struct error *err;

    ARRAY_EACH (memory, &loaded_note->claims)
        if (memory->occurrence == 1)
            map_put(&by_words, arena, memory->text_hash, arena_alloc(arena, sizeof(struct twins)));
    ARRAY_EACH (memory, &loaded_note->claims) {
        struct twins *twins = map_get(&by_words, memory->text_hash);

        memory->has_twins = twins != NULL;
        if (twins)
            ARRAY_PUSH(arena, twins, memory);
    }
    for (size_t i = 0; i < by_words.capacity; i++) {
        const struct twins *twins = by_words.slots[i].value;

        if (twins && twins->count <= MOST_TWINS && (err = renumber(twins, arena, vault)))
            return err;
    }
    return NULL;
}
