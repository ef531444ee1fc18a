#include "belief/old_hashes.h"

#include "base/map.h"
#include "note/identity.h"

static void learn(struct map *today, struct arena *arena, const struct entry *entry)
{
    const char *text = json_get_text(entry->json, "text");
    bool is_whole_note = json_integer_value(json_object_get(entry->json, "occurrence")) < 0;

    if (!text || is_whole_note || text_as_rendered(arena, text) == text)
        return;
    if (text_equal(entry->text_hash, text_hash_as_typed(arena, text)))
        map_put(today, arena, entry->text_hash, text_hash_of(arena, text));
}

void ledger_update_hashes(struct ledger *ledger, struct arena *arena)
{
    struct map today = {0};

    ARRAY_EACH (entry, ledger)
        learn(&today, arena, entry);
    if (!today.count)
        return;
    ARRAY_EACH (entry, ledger)
        entry->text_hash = text_or(map_get(&today, entry->text_hash), entry->text_hash);
    ARRAY_EACH (entry, &ledger->later)
        entry->text_hash = text_or(map_get(&today, entry->text_hash), entry->text_hash);
}

const char *ledger_update_hash(const struct ledger *ledger, const char *stored)
{
    ARRAY_EACH (entry, ledger)
        if (stored && text_equal(json_get_text(entry->json, "words"), stored))
            return entry->text_hash;
    return stored;
}
