#include "upkeep/missing.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "index/lookup.h"
#include "memory/list.h"
#include "memory/rewording.h"
#include "upkeep/moves.h"
#include "upkeep/rewrites.h"
#include "upkeep/versions.h"

#include <string.h>

struct handled_claims {
    struct map refs; /* ids, and the refs of claims that have been given one back */
    struct rewordings rewordings;
    bool buries_nothing;
};

static const char *whole_text(struct arena *arena, const struct note *note)
{
    struct strings texts = {0};

    ARRAY_EACH (claim, &note->claims)
        if (!json_object_get(claim->stamp.keys, STAMP_ID))
            ARRAY_PUSH(arena, &texts, claim->text);
    return texts.count ? strings_join(arena, &texts, " ") : NULL;
}

static struct lost_claims committed_claims_with_ids(struct change *change, const char *path)
{
    struct arena *arena = change->arena;
    struct note note = version_committed(change, path);
    struct lost_claims claims = {0};

    if (json_object_get(note.stamp.keys, STAMP_ID) && whole_text(arena, &note))
        ARRAY_PUSH(arena, &claims,
                   (struct lost_claim){json_get_text(note.stamp.keys, STAMP_ID),
                                       whole_text(arena, &note), path, note.stamp.keys});
    ARRAY_EACH (claim, &note.claims)
        if (json_object_get(claim->stamp.keys, STAMP_ID))
            ARRAY_PUSH(arena, &claims,
                       (struct lost_claim){json_get_text(claim->stamp.keys, STAMP_ID), claim->text,
                                           path, claim->stamp.keys});
    return claims;
}

struct lost_claim claim_in_ledger(struct arena *arena, const char *id, const struct ledger *ledger)
{
    const struct entry *last = ledger_latest_with(ledger, "path", NULL);
    const struct entry *worded = last ? ledger_latest_with(ledger, "text", last->text_hash) : NULL;
    struct lost_claim claim = {.id = id};
    json_t *keys = json_new_object(arena);

    if (!worded || !json_get_text(worded->json, "text"))
        return claim;
    ARRAY_EACH (entry, ledger) {
        if (entry->withdrawn || !text_equal(entry->text_hash, last->text_hash))
            continue;
        if (entry_supports(entry)) {
            json_set_text(keys, STAMP_VERIFIED, json_get_text(entry->json, "verified"));
            json_set_text(keys, STAMP_VERIFIED_DATE, clock_format_day(arena, entry->day));
            json_set_text(keys, STAMP_EVIDENCE, json_get_text(entry->json, "evidence"));
        }
        json_object_update(keys, json_object_get(entry->json, "stamp"));
    }
    json_set_text(keys, STAMP_TEXT_HASH, last->text_hash);
    return (struct lost_claim){id, text_fold(arena, span_of(json_get_text(worded->json, "text"))),
                               json_get_text(last->json, "path"), keys};
}

/* A stamp that no longer parses, or a note that the settings now leave out, is not a deletion. */
static bool is_only_unreadable(struct change *change, const struct lost_claim *claim)
{
    struct strings same_text = index_notes_with_text(change->arena, change->vault->index,
                                                     text_hash_of(change->arena, claim->text));
    struct loaded_note *loaded_note;

    if (!file_exists(vault_path(change->arena, change->vault, claim->path)))
        return false;
    if (!index_has_note(change->vault->index, claim->path) ||
        strings_contain(&same_text, claim->path) ||
        error_failed(note_cache_load(&loaded_note, &change->note_cache, claim->path)))
        return true;
    /* The claims of a whole note are joined by line ends, and in its ledger by spaces. */
    return strstr(loaded_note->note.text.data, claim->id) ||
           (strlen(loaded_note->whole->text) == strlen(claim->text) &&
            text_equal(text_fold(change->arena, span_of(loaded_note->whole->text)), claim->text));
}

static struct memory *find_rewording(struct change *change, struct handled_claims *handled,
                                     const struct lost_claim *claim, const struct ledger *ledger)
{
    const struct entry *held = ledger_latest(ledger, ENTRY_STAMP, NULL);
    struct loaded_note *loaded_note;

    if (!held || error_failed(note_cache_load(&loaded_note, &change->note_cache, claim->path)))
        return NULL;

    struct arena *arena = change->arena;
    struct old_wording old = {.text = claim->text, .day = held->day};

    /* Most deleted claims have no look-alike, and history need not be read for those. */
    if (!rewordings_find(&handled->rewordings, arena, loaded_note, &old, &handled->refs))
        return NULL;
    old.neighbours =
        version_words_beside(change, claim->path, claim->id, text_hash_of(arena, claim->text));
    return rewordings_find(&handled->rewordings, arena, loaded_note, &old, &handled->refs);
}

/* The stamp keeps its old `words`, as it would in the note: it counts as claimed, and its check is
 * unknown. */
static struct error *follow_rewording(struct change *change, struct memory *memory,
                                      const struct lost_claim *claim, const struct ledger *ledger)
{
    const json_t *stamp = json_object_get(ledger_latest(ledger, ENTRY_STAMP, NULL)->json, "stamp");

    memory->id = claim->id;
    memory->ledger = *ledger;
    memory_reassess(memory, change->arena, change->vault);
    change_detail(change, "%s now reads: %s", claim->id, memory->text);
    return record_entry(
        change, memory,
        json_own(change->arena, json_pack("{sssO?}", "type", ENTRY_STAMP, "stamp", stamp)));
}

static struct error *bury_if_deleted(struct change *change, struct handled_claims *handled,
                                     const struct lost_claim *claim)
{
    struct memory *found;
    struct ledger ledger;
    struct error *err;

    if (!claim->text || !claim->path || map_get(&handled->refs, claim->id) ||
        stamp_is_tombstone(claim->keys))
        return NULL;
    map_put(&handled->refs, change->arena, claim->id, claim);
    if (txn_held_back(change->txn, claim->path) || is_only_unreadable(change, claim))
        return NULL;
    if ((err = find_id(&found, &change->note_cache, claim->id)) || found ||
        (err = vault_read_ledger(&ledger, change->arena, change->vault, claim->id)))
        return err;
    if (version_is_put_aside(change, claim->path, claim->id,
                             text_hash_of(change->arena, claim->text)))
        return NULL;
    found = find_rewording(change, handled, claim, &ledger);
    if (!found)
        return handled->buries_nothing ? NULL : bury_lost(change, claim, DELETED_BY_HAND);
    if (error_failed(change_may_write(change, found->path)))
        return NULL;
    return follow_rewording(change, found, claim, &ledger);
}

static struct error *bury_deleted_since_commit(struct change *change,
                                               struct handled_claims *handled, const char *path)
{
    struct lost_claims claims = committed_claims_with_ids(change, path);
    struct error *err = NULL;

    for (size_t i = 0; !err && i < claims.count; i++)
        err = bury_if_deleted(change, handled, &claims.items[i]);
    return err;
}

bool ledger_has_stamp(const struct ledger *ledger)
{
    ARRAY_EACH (entry, ledger)
        if (!entry->withdrawn && !json_object_get(entry->json, "adopted") &&
            (entry_supports(entry) || text_equal(entry->type, ENTRY_DEFEATER) ||
             text_equal(entry->type, ENTRY_STAMP)))
            return true;
    return false;
}

/* These were deleted in a commit of the user's own, or never had their stamp in the note. */
static struct error *bury_loose(struct change *change, struct handled_claims *handled)
{
    struct ledger_locations locations =
        index_unstamped_locations(change->arena, change->vault->index, NULL);
    struct ledger ledger;
    struct error *err = NULL;

    for (size_t i = 0; !err && i < locations.count; i++) {
        const struct ledger_location *location = &locations.items[i];

        if ((location->occurrence == WHOLE_NOTE &&
             index_has_note(change->vault->index, location->path)) ||
            (err = vault_read_ledger(&ledger, change->arena, change->vault, location->id)) ||
            !ledger_has_stamp(&ledger))
            continue;

        struct lost_claim claim = claim_in_ledger(change->arena, location->id, &ledger);

        err = bury_if_deleted(change, handled, &claim);
    }
    return err;
}

static bool could_return(const struct memory *memory, const void *context)
{
    const struct vault *vault = context;

    return memory->dead && memory->id && path_within(memory->path, vault->settings.graveyard) &&
           text_equal(json_get_text(memory->stamp, STAMP_REASON), DELETED_BY_HAND);
}

/* Finds a live claim with the tombstone's words, in its old note or under a copy of its stamp. */
static struct error *find_returned(const struct memory **out, struct change *change,
                                   const struct memory *tombstone)
{
    struct memories same_text;
    struct error *err = find_by_text(&same_text, &change->note_cache, tombstone->text);

    *out = NULL;
    ARRAY_EACH (item, &same_text)
        if (!(*item)->dead && !(*item)->id &&
            (text_equal((*item)->copied_id, tombstone->id) ||
             text_equal((*item)->path,
                        json_get_text(tombstone->loaded_note->note.stamp.keys, STAMP_ORIGIN))))
            *out = *item;
    return err;
}

static struct error *lift_tombstone(struct change *change, const struct memory *tombstone)
{
    struct ledger ledger = tombstone->ledger;
    struct strings burials = {0};
    struct error *err = NULL;

    ARRAY_EACH (entry, &ledger)
        if (!entry->withdrawn && text_equal(entry->type, ENTRY_RETRACTION))
            ARRAY_PUSH(change->arena, &burials, entry->id);
    if (burials.count) {
        json_t *entry = record_withdrawal_entry(change->arena, &burials, "put back by hand");

        json_set_text(entry, "memory", tombstone->id);
        ledger_add(&ledger, change->arena, entry, change->vault->now);
        err = change_write_entry(change, tombstone->id, entry);
    }
    change_detail(change, "%s is back: %s", tombstone->id, tombstone->text);
    return err ? err : change_write_file(change, tombstone->path, (struct span){0});
}

static struct error *lift_returned(struct change *change, struct handled_claims *handled)
{
    const struct memory *returned;
    struct memories tombstones;
    struct error *err = query_walk(
        &tombstones, change->arena, change->vault,
        (struct walk){could_return, change->vault, .path = change->vault->settings.graveyard});

    for (size_t i = 0; !err && i < tombstones.count; i++) {
        if ((err = find_returned(&returned, change, tombstones.items[i])) || !returned)
            continue;
        map_put(&handled->refs, change->arena, tombstones.items[i]->id, returned);
        map_put(&handled->refs, change->arena, memory_ref(change->arena, returned), returned);
        err = lift_tombstone(change, tombstones.items[i]);
    }
    return err;
}

struct error *record_missing_claims(struct change *change, const struct strings *edited)
{
    struct handled_claims handled = {0};
    struct error *err = lift_returned(change, &handled);

    if (!err)
        err = record_rewrites(&handled.refs, change, edited);
    for (size_t i = 0; !err && i < edited->count; i++)
        if (vault_is_note(change->vault, edited->items[i]))
            err = bury_deleted_since_commit(change, &handled, edited->items[i]);
    if (err || (err = bury_loose(change, &handled)))
        return err;
    return record_moves(change);
}

static struct error *follow_rewordings(struct change *change, void *unused)
{
    (void)unused;
    return bury_loose(change, &(struct handled_claims){.buries_nothing = true});
}

struct error *change_follow_rewordings(struct arena *arena, struct vault *vault, bool dry_run)
{
    if (dry_run || vault->settings.commits)
        return NULL;

    struct error *err = index_fresh(vault);

    if (err || !index_unstamped_locations(arena, vault->index, NULL).count)
        return err;
    return change_run(&(struct receipt){0}, arena, vault, "check", false, follow_rewordings, NULL);
}
