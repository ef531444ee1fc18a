#include "memory/rewind.h"

#include "base/clock.h"

static bool is_adopted(const struct entry *entry)
{
    return json_get_flag(entry->json, "adopted", false);
}

static bool was_born(const struct memory *memory, int64_t day)
{
    int64_t stamped = clock_parse_day(json_get_text(memory->stamp, STAMP_VERIFIED_DATE));

    ARRAY_EACH (entry, &memory->ledger)
        if (text_equal(entry->text_hash, memory->text_hash))
            return true;
    ARRAY_EACH (entry, &memory->ledger.later) {
        if (!text_equal(entry->text_hash, memory->text_hash) || !entry_supports(entry))
            continue;
        /* Words that doxa wrote begin with their first entry; those that it found are older. */
        if (!is_adopted(entry) && !text_equal(entry->type, ENTRY_CONFIRMATION))
            return false;
        return !memory->unborn || (is_adopted(entry) && entry->day <= day);
    }
    return !memory->unborn || (!memory->text_changed && stamped != NO_DAY && stamped <= day);
}

/* Keeps the better of two entries for these words: the stronger stamp, or of equals the later. */
static void prefer(const struct entry **best, const struct entry *entry, const char *text_hash)
{
    if (!entry_stands_for(entry, text_hash))
        return;

    int order = *best ? COMPARE(entry_verified(entry), entry_verified(*best)) : 1;

    if (order > 0 || (order == 0 && entry->day >= (*best)->day))
        *best = entry;
}

static void rewind_verification(struct memory *memory, struct arena *arena, int64_t day)
{
    const struct entry *best = NULL;
    bool outdated = clock_parse_day(json_get_text(memory->stamp, STAMP_VERIFIED_DATE)) > day;

    ARRAY_EACH (entry, &memory->ledger)
        prefer(&best, entry, memory->text_hash);
    ARRAY_EACH (entry, &memory->ledger.later) {
        outdated |= entry_supports(entry) || json_object_get(entry->json, "withdraws");
        if (is_adopted(entry) && entry->day <= day)
            prefer(&best, entry, memory->text_hash);
    }
    if (!outdated)
        return;

    json_t *changes = json_new_object(arena);

    json_set_text(changes, STAMP_VERIFIED, best ? json_get_text(best->json, "verified") : NULL);
    json_set_text(changes, STAMP_VERIFIED_DATE, best ? clock_format_day(arena, best->day) : NULL);
    json_set_text(changes, STAMP_EVIDENCE, best ? json_get_text(best->json, "evidence") : NULL);
    stamp_merge(memory->stamp, changes);
}

static void rewind_death(struct memory *memory, struct arena *arena, int64_t day)
{
    const struct memory *whole = memory->loaded_note->whole;
    const struct ledger *ledgers[] = {&memory->ledger, whole ? &whole->ledger : &memory->ledger};
    const struct entry *death = NULL;
    bool died_later = clock_parse_day(json_get_text(memory->stamp, STAMP_RETRACTED)) > day;
    json_t *changes = json_new_object(arena);

    for (size_t i = 0; i < COUNT_OF(ledgers); i++) {
        death = death ? death : ledger_latest(ledgers[i], ENTRY_RETRACTION, NULL);
        ARRAY_EACH (entry, &ledgers[i]->later)
            died_later |= text_equal(entry->type, ENTRY_RETRACTION);
    }
    if (!death && !died_later)
        return;

    const json_t *json = death ? death->json : NULL;
    const char *successor = json_get_text(json, "pointer");

    json_set_text(changes, STAMP_SUPERSEDED_BY, successor);
    json_set_text(changes, STAMP_RETRACTED,
                  death && !successor ? clock_format_day(arena, death->day) : NULL);
    json_set_text(changes, STAMP_REASON, json_get_text(json, "reason"));
    stamp_merge(memory->stamp, changes);
}

void rewind_memory(struct memory *memory, struct arena *arena, int64_t day)
{
    memory->unborn = !was_born(memory, day);
    rewind_verification(memory, arena, day);
    rewind_death(memory, arena, day);
}

/* What a withdrawal has cancelled depends on the day, so such a ledger is read again. */
struct error *rewind_ledger(struct ledger *out, struct arena *arena, const struct vault *then,
                            const char *id, struct ledger whole)
{
    *out = (struct ledger){0};
    ARRAY_EACH (entry, &whole) {
        if (entry->withdrawn)
            return vault_read_ledger(out, arena, then, id);
        if (entry->at > then->until)
            ARRAY_PUSH(arena, &out->later, *entry);
        else
            ARRAY_PUSH(arena, out, *entry);
    }
    return NULL;
}
