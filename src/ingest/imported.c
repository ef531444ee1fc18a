#include "ingest/imported.h"

#include "base/clock.h"
#include "conflict/conflict.h"
#include "index/lookup.h"
#include "memory/list.h"
#include "vault/scan.h"

#include <inttypes.h>

struct imported {
    struct arena *arena;
    struct vault *vault;
    struct map versions; /* by origin */
    struct map fates;    /* by words */
    struct map buried;   /* the hash of a reading's words, to a tombstone's reading */
};

static enum fate fate_in(const struct ledger *ledger)
{
    const struct entry *death = ledger_latest(ledger, ENTRY_RETRACTION, NULL);

    if (!death)
        return FATE_HELD;
    return json_object_get(death->json, FIELD_IMPORTED) ? FATE_OUTDATED : FATE_BURIED;
}

static void note_fate(struct imported *imported, const char *text_hash, enum fate fate)
{
    enum fate *known = map_ensure(&imported->fates, imported->arena, text_hash, sizeof *known);

    *known = fate > *known ? fate : *known;
}

static void note_version(struct imported *imported, const char *id, const struct entry *entry)
{
    struct arena *arena = imported->arena;
    const char *origin = json_get_text(entry->json, "evidence");
    int64_t changed;

    if (!origin || error_failed(clock_parse(&changed, json_get_text(entry->json, FIELD_IMPORTED))))
        return;

    struct version *known = map_ensure(&imported->versions, arena, origin, sizeof *known);

    if (!known->id || changed > known->changed)
        *known = (struct version){arena_strdup(arena, id), arena_strdup(arena, entry->text_hash),
                                  changed};
}

static struct error *read_ledger(struct imported *imported, const char *id)
{
    struct arena *scratch = arena_new();
    struct ledger ledger;
    struct error *err = vault_read_ledger(&ledger, scratch, imported->vault, id);

    ARRAY_EACH (entry, &ledger) {
        if (entry->withdrawn || !entry->text_hash || !entry_supports(entry) ||
            !json_get_text(entry->json, FIELD_IMPORTED))
            continue;
        note_fate(imported, entry->text_hash, fate_in(&ledger));
        note_version(imported, id, entry);
    }
    arena_free(scratch);
    return err;
}

/* An import that was undone may be made again. */
static bool is_buried_for_cause(const struct memory *memory, const void *context)
{
    (void)context;
    if (!memory->dead || memory->is_state)
        return false;
    ARRAY_EACH (entry, &memory->ledger)
        if (json_object_get(entry->json, FIELD_IMPORTED) &&
            (entry_supports(entry) ? entry->withdrawn : !entry->withdrawn))
            return false;
    return true;
}

static const char *read_words(struct parsed_sentence *out, struct arena *arena, const char *text)
{
    sentence_parse_bare(out, arena, &(struct sentence){.text = text, .alone = true});
    return arena_printf(arena, "%" PRIx64, out->words);
}

static struct error *read_tombstones(struct imported *imported)
{
    struct arena *arena = imported->arena;
    struct memories tombstones;
    struct error *err = query_walk(&tombstones, arena, imported->vault,
                                   (struct walk){is_buried_for_cause, .watched_only = true});

    ARRAY_EACH (tombstone, &tombstones) {
        struct parsed_sentence *reading = arena_alloc(arena, sizeof *reading);

        note_fate(imported, (*tombstone)->text_hash, FATE_BURIED);
        map_put(&imported->buried, arena, read_words(reading, arena, (*tombstone)->text), reading);
    }
    return err;
}

struct error *imported_load(struct imported **out, struct arena *arena, struct vault *vault)
{
    struct scan scan;
    struct error *err = vault_scan(&scan, arena, vault);

    *out = arena_alloc(arena, sizeof **out);
    **out = (struct imported){.arena = arena, .vault = vault};
    for (size_t i = 0; !err && i < scan.count; i++) {
        const char *id = vault_ledger_id(arena, scan.items[i].path);

        err = id ? read_ledger(*out, id) : NULL;
    }
    return err ? err : read_tombstones(*out);
}

const struct version *imported_version(const struct imported *imported, const char *origin)
{
    return map_get(&imported->versions, origin);
}

/* Whether a tombstone has these words, ignoring case and markup as `doxa add` does. */
static bool is_buried(struct arena *arena, const struct imported *imported, const char *text)
{
    struct parsed_sentence reading;
    const struct parsed_sentence *buried =
        imported->buried.count ? map_get(&imported->buried, read_words(&reading, arena, text))
                               : NULL;

    return buried && sentence_repeats(&reading, buried);
}

struct error *imported_fate(enum fate *out, const struct imported *imported, const char *text)
{
    struct note_cache note_cache = {.arena = arena_new(), .vault = imported->vault};
    const enum fate *known = map_get(&imported->fates, text_hash_of(note_cache.arena, text));
    struct memories same_text = {0};
    struct error *err = NULL;

    *out = known ? *known : FATE_NEW;
    if (*out < FATE_HELD && is_buried(note_cache.arena, imported, text))
        *out = FATE_BURIED;
    if (*out < FATE_HELD)
        err = find_by_text(&same_text, &note_cache, text);
    ARRAY_EACH (memory, &same_text)
        if (!(*memory)->dead && !(*memory)->is_state)
            *out = FATE_HELD;
    arena_free(note_cache.arena);
    return err;
}
