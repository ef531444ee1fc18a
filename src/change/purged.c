#include "change/purged.h"

#include <string.h>

struct ledger purged_entries(struct arena *arena, struct span text)
{
    struct ledger ledger;
    size_t kept = 0;

    ledger_parse(&ledger, arena, text, INT64_MAX);
    ARRAY_EACH (entry, &ledger)
        if (text_equal(entry->type, ENTRY_PURGE))
            ledger.items[kept++] = *entry;
    ledger.count = kept;
    return ledger;
}

struct error *purged_read(struct ledger *out, struct arena *arena, const struct vault *vault)
{
    struct span text = {0};
    struct error *err = vault_read(&text, arena, vault, vault_ledger_path(arena, VAULT_LEDGER_ID));

    *out = purged_entries(
        arena, text.data && strstr(text.data, "\"" ENTRY_PURGE "\"") ? text : span_of(""));
    return err;
}

struct strings purged_list(struct arena *arena, const struct ledger *purges, const char *key)
{
    struct strings all = {0};

    ARRAY_EACH (entry, purges) {
        struct strings own = json_strings(arena, json_object_get(entry->json, key));

        ARRAY_EACH (item, &own)
            ARRAY_PUSH(arena, &all, *item);
    }
    return all;
}

struct error *purged_refuse_text(struct change *change, const char *text)
{
    struct ledger purges;
    struct error *err;

    if (!change->purged) {
        if ((err = purged_read(&purges, change->arena, change->vault)))
            return err;

        struct strings wordings = purged_list(change->arena, &purges, "wordings");

        change->purged = arena_alloc(change->arena, sizeof *change->purged);
        ARRAY_EACH (words, &wordings)
            map_put(change->purged, change->arena, *words, change);
    }
    if (!change->purged->count ||
        (!map_get(change->purged, text_hash_of(change->arena, text)) &&
         !map_get(change->purged, text_hash_as_typed(change->arena, text))))
        return NULL;
    return error_new(ERROR_INPUT,
                     "those words were purged from this vault; use --force to add them again");
}
