#include "memory/stamp_copy.h"

#include "base/clock.h"
#include "belief/model.h"
#include "note/stamp.h"

json_t *stamp_copy_fields(struct arena *arena, const json_t *stamp, const json_t *changes,
                          const json_t *more)
{
    static const char *const said_anyway[] = {
        STAMP_ID,       STAMP_TEXT_HASH,   STAMP_VERIFIED,      STAMP_VERIFIED_DATE,
        STAMP_EVIDENCE, STAMP_STALE_SINCE, STAMP_DISPUTED_SINCE};
    json_t *fields = json_new_object(arena), *keys = json_new_object(arena);

    json_object_update(keys, (json_t *)stamp);
    stamp_merge(keys, changes);
    for (size_t i = 0; i < COUNT_OF(said_anyway); i++)
        json_object_del(keys, said_anyway[i]);
    json_object_update(fields, (json_t *)more);
    json_object_set_new(fields, "keys", json_deep_copy(keys));
    return fields;
}

static bool stamp_repeats(const json_t *stamp, const struct entry *entry)
{
    const char *evidence = json_get_text(entry->json, "evidence");

    return text_equal(json_get_text(stamp, STAMP_VERIFIED),
                      json_get_text(entry->json, "verified")) &&
           clock_parse_day(json_get_text(stamp, STAMP_VERIFIED_DATE)) == entry->day &&
           text_equal(json_get_text(stamp, STAMP_EVIDENCE), evidence);
}

/* Whether recording `later` would have rewritten a stamp that repeated `earlier`. */
static bool replaces(const struct entry *later, const struct entry *earlier)
{
    if (entry_verified(later) != entry_verified(earlier))
        return entry_verified(later) > entry_verified(earlier) &&
               (later->witnessed || json_object_get(later->json, "keys"));
    return later->day >= earlier->day && json_object_get(later->json, "keys") &&
           (json_object_get(later->json, "evidence") ||
            !json_object_get(earlier->json, "evidence"));
}

/* The entry that the stamp was written with: the last that it repeats, by preference one that has
 * its other keys too. NULL if a person has written something else. */
static const struct entry *entry_behind(struct arena *arena, const json_t *stamp,
                                        const struct ledger *ledger, const char *text_hash)
{
    const struct entry *found = NULL, *with_keys = NULL;
    size_t repeats = 0;

    ARRAY_EACH (entry, ledger) {
        if (entry_stands_for(entry, text_hash) && stamp_repeats(stamp, entry)) {
            found = entry;
            repeats++;
        }
    }
    if (repeats < 2)
        return found;

    const json_t *keys = json_object_get(stamp_copy_fields(arena, stamp, NULL, NULL), "keys");

    ARRAY_EACH (entry, ledger)
        if (entry_stands_for(entry, text_hash) && stamp_repeats(stamp, entry) &&
            json_equal(keys, json_object_get(entry->json, "keys")))
            with_keys = entry;
    return with_keys ? with_keys : found;
}

json_t *stamp_copy_restore(struct arena *arena, json_t *written, const struct ledger *ledger,
                           const char *text_hash)
{
    if (!ledger_latest_with(ledger, "keys", text_hash) || stamp_is_tombstone(written))
        return written;

    const struct entry *first = written ? entry_behind(arena, written, ledger, text_hash) : NULL;
    const struct entry *current = first;
    const json_t *keys = NULL;

    if (written && (!first || !text_equal(json_get_text(written, STAMP_TEXT_HASH), text_hash)))
        return written;
    ARRAY_EACH (entry, ledger) {
        if (!entry_stands_for(entry, text_hash) || (first && entry <= first))
            continue;
        if (!current || replaces(entry, current))
            current = entry;
        if (json_object_get(entry->json, "keys"))
            keys = json_object_get(entry->json, "keys");
    }
    if (!current || current == first)
        return written;

    json_t *stamp = json_new_object(arena);

    json_object_update(stamp, written);
    json_set_text(stamp, STAMP_ID, json_get_text(current->json, "memory"));
    json_set_text(stamp, STAMP_VERIFIED, verified_name(entry_verified(current)));
    json_set_text(stamp, STAMP_VERIFIED_DATE, clock_format_day(arena, current->day));
    json_object_del(stamp, STAMP_EVIDENCE);
    json_object_del(stamp, STAMP_STALE_SINCE);
    json_set_present(stamp, STAMP_EVIDENCE, json_get_text(current->json, "evidence"));
    json_set_text(stamp, STAMP_TEXT_HASH, text_hash);
    json_object_update(stamp, (json_t *)keys);
    return stamp;
}
