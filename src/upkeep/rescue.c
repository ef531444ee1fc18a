#include "upkeep/rescue.h"

#include "base/path.h"
#include "memory/rewording.h"
#include "memory/stamp_copy.h"
#include "note/edit.h"
#include "upkeep/missing.h"
#include "upkeep/versions.h"

/* A new line with this share of a lost claim's words may be meant to replace it. */
static const double SAME_SUBJECT = 0.4;

/* Makes a claim that has just been written the memory that was lost. */
static struct error *give_back_identity(struct change *change, struct memory *memory,
                                        const struct lost_claim *lost)
{
    struct arena *arena = change->arena;

    change_detail(change, "restored to %s: %s", memory->path, lost->text);
    if (!lost->id)
        return NULL;

    struct error *err = vault_read_ledger(&memory->ledger, arena, change->vault, lost->id);

    if (err)
        return err;

    struct note committed = version_committed(change, lost->path);
    json_t *keys = stamp_copy_restore(arena, version_find_stamp(&committed, lost->id),
                                      &memory->ledger, memory->text_hash);

    memory->id = lost->id;
    memory->stamped_by = NULL;
    memory->own_stamp = json_own(arena, json_copy(keys ? keys : (json_t *)lost->keys));
    memory_reassess(memory, arena, change->vault);
    if (!text_equal(memory->path, lost->path))
        err = record_entry(change, memory,
                           json_own(arena, json_pack("{ssso}", "type", ENTRY_MOVE, "from",
                                                     json_text(lost->path))));
    return err ? err : record_stamp(change, memory, NULL);
}

struct error *rescue_into_own_note(struct memory **out, struct change *change,
                                   const struct lost_claim *lost, const char *context)
{
    struct arena *arena = change->arena;
    const char *folder = path_join(arena, change->vault->settings.folder, "restored"), *path;
    struct loaded_note *loaded_note;
    struct note note;
    struct error *err;

    *out = NULL;
    if ((err = change_free_path(&path, change, folder, lost->text)))
        return err;
    if (!vault_is_note(change->vault, path) || error_failed(change_may_write(change, path)) ||
        error_failed(note_compose(&note, arena, lost->text)))
        return NULL;
    if (*context)
        note_parse(&note, arena,
                   span_of(arena_printf(arena, "# %s\n\n%s", context, note.text.data)));
    if ((err = change_write_note(&loaded_note, change, path, NULL, &note)))
        return err;
    *out = loaded_note->whole;
    return give_back_identity(change, *out, lost);
}

/* `old` is the claim as git last saw it, or NULL. Under another heading it could mean something
 * else, so it goes to the end of its note only if it reads the same there. */
static struct error *put_back(struct map *rescued, struct change *change,
                              const struct lost_claim *lost, const struct claim *old)
{
    struct loaded_note *loaded_note;
    struct memory *memory = NULL;
    struct note note;
    struct error *err = change_settle_note(&loaded_note, change, lost->path);

    if (err)
        return err;

    bool fits =
        !error_failed(note_append(&note, change->arena, &loaded_note->note, lost->text)) &&
        (!old || (text_equal(old->context, note.claims.items[note.claims.count - 1].context) &&
                  text_equal(old->headings, note.claims.items[note.claims.count - 1].headings)));

    if (!fits) {
        err = rescue_into_own_note(&memory, change, lost, old ? old->context : "");
    } else if (!(err = change_write_note(&loaded_note, change, lost->path, loaded_note, &note))) {
        memory = &loaded_note->claims.items[loaded_note->claims.count - 1];
        err = give_back_identity(change, memory, lost);
    }
    if (err || !memory)
        return err;
    if (lost->id)
        map_put(rescued, change->arena, lost->id, memory);
    vault_warn(change->vault,
               "%s was rewritten from an older copy; what that dropped is back in %s", lost->path,
               memory->path);
    return NULL;
}

static bool was_added_since(const struct ledger *ledger, int64_t moment)
{
    const struct entry *first = ledger->items;

    return first && !first->withdrawn && text_equal(first->type, ENTRY_ASSERTION) &&
           !json_object_get(first->json, "adopted") && first->at >= moment;
}

static bool has_only_unrelated_news(struct change *change, const struct lost_claim *lost)
{
    struct note committed = version_committed(change, lost->path);
    struct map known = version_words(change->arena, &committed);
    struct loaded_note *now;
    bool has_news = false;

    if (error_failed(note_cache_load(&now, &change->note_cache, lost->path)))
        return false;
    ARRAY_EACH (memory, &now->claims) {
        if (memory->id || map_get(&known, memory->text_hash))
            continue;
        if (rewording_likeness(change->arena, memory->text, lost->text) >= SAME_SUBJECT)
            return false;
        has_news = true;
    }
    return has_news;
}

bool rescue_is_valuable_loss(struct change *change, const struct ledger_location *location)
{
    struct memory *found;
    struct ledger ledger;

    if (error_failed(find_id(&found, &change->note_cache, location->id)) || found ||
        error_failed(vault_read_ledger(&ledger, change->arena, change->vault, location->id)) ||
        !was_added_since(&ledger, 0) || ledger_latest(&ledger, ENTRY_DEFEATER, NULL))
        return false;

    const json_t *keys = stamp_copy_restore(change->arena, NULL, &ledger, location->text_hash);

    return text_equal(json_get_text(keys, STAMP_VERIFIED), "measured") ||
           json_object_get(keys, STAMP_CHECK);
}

bool rescue_gave_way_to_other_news(int64_t *added_at, struct change *change, const char *id)
{
    struct ledger ledger;

    if (error_failed(vault_read_ledger(&ledger, change->arena, change->vault, id)) || !ledger.count)
        return false;

    struct lost_claim lost = claim_in_ledger(change->arena, id, &ledger);

    *added_at = ledger.items[0].at;
    return lost.text && has_only_unrelated_news(change, &lost);
}

struct rescue {
    struct change *change;
    struct map *rescued;
    const char *path;
    int64_t copied_before;
    bool lacks_all_since; /* no claim that doxa added after that moment is left */
    struct note committed;
    struct map in_copy; /* the words of the version that the note was most likely written from */
    struct map handled; /* words that have a ledger */
};

static struct error *rescue_recorded(struct rescue *rescue, const struct ledger_location *location)
{
    struct change *change = rescue->change;
    struct memory *found;
    struct ledger ledger;
    struct error *err;

    map_put(&rescue->handled, change->arena, location->text_hash, location);
    if (map_get(rescue->rescued, location->id) || location->occurrence == WHOLE_NOTE)
        return NULL;
    if ((err = find_id(&found, &change->note_cache, location->id)) || found ||
        (err = vault_read_ledger(&ledger, change->arena, change->vault, location->id)))
        return err;

    struct lost_claim lost = claim_in_ledger(change->arena, location->id, &ledger);
    const struct claim *old = version_find_claim(&rescue->committed, location->text_hash);
    bool is_newer =
        old ? !map_get(&rescue->in_copy, old->text_hash)
            : rescue->lacks_all_since && was_added_since(&ledger, rescue->copied_before);

    if (!lost.text || !is_newer ||
        version_is_put_aside(change, lost.path, lost.id, location->text_hash))
        return NULL;
    if (old)
        lost.text = old->text;
    return put_back(rescue->rescued, change, &lost, old);
}

/* A line that a person wrote, and of which doxa has no record. */
static struct error *rescue_unrecorded(struct rescue *rescue, const struct claim *old)
{
    struct change *change = rescue->change;

    if (map_get(&rescue->handled, old->text_hash) || map_get(&rescue->in_copy, old->text_hash) ||
        json_object_get(old->stamp.keys, STAMP_ID) ||
        index_notes_with_text(change->arena, change->vault->index, old->text_hash).count)
        return NULL;
    map_put(&rescue->handled, change->arena, old->text_hash, old);
    return put_back(rescue->rescued, change,
                    &(struct lost_claim){.text = old->text, .path = rescue->path}, old);
}

/* A note that was tidied on purpose may lose its stamps too. But it keeps some of the later claims,
 * or gives up many of the early ones, and a note that was written from an old copy does neither. */
static bool fits_the_copy(const struct rescue *rescue, const struct loaded_note *now,
                          const struct note *copy)
{
    struct map committed = version_words(rescue->change->arena, &rescue->committed);
    size_t kept = 0;

    ARRAY_EACH (memory, &now->claims) {
        bool is_in_copy = map_get(&rescue->in_copy, memory->text_hash);
        bool is_later = map_get(&committed, memory->text_hash) ||
                        was_added_since(&memory->ledger, rescue->copied_before);

        if (is_later && !is_in_copy)
            return false;
        kept += is_in_copy;
    }
    return 3 * kept >= 2 * copy->claims.count;
}

struct error *rescue_dropped_claims(struct map *rescued, struct change *change, const char *path,
                                    int64_t copied_before)
{
    struct ledger_locations locations =
        index_unstamped_locations(change->arena, change->vault->index, NULL);
    struct rescue rescue = {change, rescued, path, copied_before,
                            .committed = version_committed(change, path)};
    struct loaded_note *now;
    struct error *err = note_cache_load(&now, &change->note_cache, path);

    if (err)
        return err;

    struct note copy = version_nearest(change, path, &now->note);

    rescue.in_copy = version_words(change->arena, &copy);
    if (!fits_the_copy(&rescue, now, &copy))
        return NULL;
    rescue.lacks_all_since = true;
    ARRAY_EACH (memory, &now->claims)
        if (was_added_since(&memory->ledger, copied_before))
            rescue.lacks_all_since = false;
    ARRAY_EACH (location, &locations)
        if (!err && text_equal(location->path, path))
            err = rescue_recorded(&rescue, location);
    ARRAY_EACH (old, &rescue.committed.claims)
        if (!err)
            err = rescue_unrecorded(&rescue, old);
    return err;
}
