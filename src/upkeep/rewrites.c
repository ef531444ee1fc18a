#include "upkeep/rewrites.h"

#include "base/clock.h"
#include "change/record.h"
#include "index/lookup.h"
#include "memory/list.h"
#include "memory/stamp_copy.h"
#include "note/edit.h"
#include "upkeep/missing.h"
#include "upkeep/rescue.h"
#include "upkeep/versions.h"

#include <string.h>

#define CAME_BACK "these words were buried, and a rewrite of the note brought them back"

struct mending {
    struct change *change;
    struct map *rescued;
    struct map edited;
    struct map corrections;    /* by id, those that have been given a note of their own */
    struct strings old_copies; /* the notes that show signs of having been written from one */
    struct map copied_before;  /* for each, a moment (int64_t) that the copy is older than */
};

static void note_old_copy(struct mending *mending, const char *path, int64_t moment)
{
    int64_t *known =
        map_ensure(&mending->copied_before, mending->change->arena, path, sizeof *known);

    ARRAY_PUSH(mending->change->arena, &mending->old_copies, path);
    if (!*known || moment < *known)
        *known = moment;
}

static const json_t *written_stamp(const struct memory *memory)
{
    if (memory->stamp_place == STAMP_IN_COMMENT && memory->claim)
        return memory->claim->stamp.keys;
    return memory->loaded_note->note.stamp.keys;
}

/* The stamp that git last saw is the better copy: it has what was edited into it by hand. */
static json_t *wanted_stamp(struct change *change, const struct memory *memory,
                            const struct note *committed)
{
    if (json_object_get(written_stamp(memory), STAMP_ID) && !memory->copied_id)
        return memory->own_stamp;

    json_t *keys = version_find_stamp(committed, memory->id);

    if (!keys && !memory->own_stamp && ledger_has_stamp(&memory->ledger))
        keys = version_last_stamp(change, memory->path, memory->id);
    if (!keys || !memory_has_hash(memory, json_get_text(keys, STAMP_TEXT_HASH)))
        return memory->own_stamp;
    keys = json_own(change->arena, json_copy(keys));
    json_set_text(keys, STAMP_TEXT_HASH, memory->text_hash);
    return stamp_copy_restore(change->arena, keys, &memory->ledger, memory->text_hash);
}

/* A stamp of format 1 may name the same words by another hash. */
static bool says_the_same(struct arena *arena, const json_t *wanted, const json_t *written)
{
    json_t *differences = stamp_differences(arena, written, wanted);

    json_object_del(differences, STAMP_TEXT_HASH);
    return !json_object_size(differences);
}

static struct error *restore_stamp(struct mending *mending, struct memory *memory,
                                   const struct note *committed)
{
    struct change *change = mending->change;

    if (!memory->id || memory->dead || memory->stamp_place == STAMP_IN_LEDGER)
        return NULL;

    json_t *wanted = wanted_stamp(change, memory, committed);

    if (!wanted || says_the_same(change->arena, wanted, written_stamp(memory)) ||
        version_is_put_aside(change, memory->path, memory->id, NULL))
        return NULL;
    vault_warn(change->vault, "%s:%zu: a rewrite took its stamp away or set it back; restored it",
               memory->path, memory->line);
    change_detail(change, "restored the stamp at %s:%zu", memory->path, memory->line);

    const struct entry *stamping = ledger_latest_with(&memory->ledger, "keys", memory->text_hash);

    if (stamping)
        note_old_copy(mending, memory->path, stamping->at);
    memory->own_stamp = json_own(change->arena, json_copy(wanted));
    json_set_present(memory->own_stamp, STAMP_DISPUTED_SINCE,
                     clock_format_day(change->arena, memory_disputed_day(memory)));
    return record_stamp_keys(change, memory, NULL);
}

static struct error *restore_stamps(struct mending *mending, const char *path)
{
    struct change *change = mending->change;
    struct loaded_note *loaded_note;
    struct note committed = {0};
    struct error *err = NULL;

    if (error_failed(note_cache_load(&loaded_note, &change->note_cache, path)) ||
        error_failed(change_may_write(change, path)))
        return NULL;
    if (map_get(&mending->edited, path))
        committed = version_committed(change, path);
    if (!loaded_note->whole->claim)
        err = restore_stamp(mending, loaded_note->whole, &committed);
    for (size_t i = 0; !err && i < loaded_note->claims.count; i++)
        err = restore_stamp(mending, &loaded_note->claims.items[i], &committed);
    return err;
}

static struct error *restore_all_stamps(struct mending *mending, const struct strings *edited)
{
    struct change *change = mending->change;
    struct ledger_locations unstamped =
        index_unstamped_locations(change->arena, change->vault->index, NULL);
    struct strings paths = {0};
    struct error *err = NULL;

    ARRAY_EACH (path, edited)
        ARRAY_PUSH(change->arena, &paths, *path);
    ARRAY_EACH (location, &unstamped)
        ARRAY_PUSH(change->arena, &paths, location->path);
    strings_sort_unique(&paths);
    ARRAY_EACH (path, &paths)
        if (!err && vault_is_note(change->vault, *path) &&
            vault_rule(change->vault, *path).stamps != STAMPS_LEDGER)
            err = restore_stamps(mending, *path);
    return err;
}

/* `lost->text` stays NULL unless the last replacement of the tombstone is in no note any more. */
static struct error *find_lost_correction(struct lost_claim *lost, struct change *change,
                                          const struct memory *last_found)
{
    const struct entry *burial = ledger_latest(&last_found->ledger, ENTRY_RETRACTION, NULL);
    const char *id = burial ? json_get_text(burial->json, "by") : NULL;
    struct memory *found;
    struct ledger ledger;
    struct error *err;

    *lost = (struct lost_claim){0};
    if (!last_found->dead || !id)
        return NULL;
    if ((err = find_id(&found, &change->note_cache, id)) || found ||
        (err = vault_read_ledger(&ledger, change->arena, change->vault, id)))
        return err;
    *lost = claim_in_ledger(change->arena, id, &ledger);
    return NULL;
}

/* Whether the words were added again on purpose, or their return has been dealt with. */
static bool is_settled(const struct memory *memory, int64_t buried_at)
{
    ARRAY_EACH (entry, &memory->ledger) {
        bool is_said_again = entry_supports(entry) && !json_object_get(entry->json, "adopted") &&
                             entry->at >= buried_at &&
                             !ledger_latest(&memory->ledger, ENTRY_RETRACTION, NULL);

        if (is_said_again || text_equal(json_get_text(entry->json, "reason"), CAME_BACK))
            return true;
    }
    return false;
}

/* `correction` may be NULL. Since the dispute cites it, retracting it lifts the dispute. */
static struct error *dispute_returned(struct change *change, struct memory *returned,
                                      const struct memory *correction)
{
    struct new_evidence objection = {.verified = correction ? correction->stated : VERIFIED_CLAIMED,
                                     .evidence = correction ? correction->id : NULL,
                                     .reason = CAME_BACK};

    if (correction)
        vault_warn(change->vault,
                   "%s:%zu: a rewrite brought buried words back, so they are disputed by their "
                   "correction, %s in %s; if they are right, 'doxa retract' that",
                   returned->path, returned->line, memory_ref(change->arena, correction),
                   correction->path);
    else
        vault_warn(change->vault,
                   "%s:%zu: a rewrite brought retracted words back, so they are disputed; if they "
                   "are right, 'doxa stamp' them as measured",
                   returned->path, returned->line);
    change_detail(change, "disputed %s:%zu, which was buried", returned->path, returned->line);
    return record_dispute(change, returned, &objection);
}

/* Equal words under another heading are a twin, which was never buried. */
static bool stood_there_before(const struct note *committed, const struct claim *claim)
{
    ARRAY_EACH (old, &committed->claims)
        if (text_equal(old->text_hash, claim->text_hash) &&
            text_equal(old->headings, claim->headings))
            return true;
    return false;
}

/* Returns the claim of the origin that repeats a tombstone's words and is new there, or NULL. If
 * the rewrite has been committed, only the loss of the correction shows that it is new. */
static struct memory *find_returned(struct change *change, const struct memory *tombstone,
                                    const struct loaded_note *origin, const struct lost_claim *lost)
{
    struct note committed = version_committed(change, origin->path);
    bool loss_is_committed =
        lost->text && !version_find_claim(&committed, text_hash_of(change->arena, lost->text));

    ARRAY_EACH (memory, &origin->claims)
        if (!memory->dead && text_equal(memory->text_hash, tombstone->text_hash) &&
            (loss_is_committed || !stood_there_before(&committed, memory->claim)))
            return memory;
    return NULL;
}

static struct error *answer_return(struct mending *mending, const struct memory *tombstone)
{
    struct change *change = mending->change;
    const char *path = json_get_text(tombstone->loaded_note->note.stamp.keys, STAMP_ORIGIN);
    const struct entry *burial = ledger_latest(&tombstone->ledger, ENTRY_RETRACTION, NULL);
    struct strings holders =
        index_notes_with_text(change->arena, change->vault->index, tombstone->text_hash);
    struct loaded_note *origin;
    const struct memory *end;
    struct lost_claim lost;
    struct error *err;

    if (!burial || !strings_contain(&holders, path) || error_failed(change_may_write(change, path)))
        return NULL;
    if ((err = note_cache_load(&origin, &change->note_cache, path)) ||
        (err = find_chain_end(&end, &change->note_cache, tombstone)) ||
        (err = find_lost_correction(&lost, change, end)))
        return err;

    struct memory *returned = find_returned(change, tombstone, origin, &lost), *rescued;

    if (!returned || is_settled(returned, burial->at) || end == returned)
        return NULL;
    if (lost.text &&
        version_is_put_aside(change, lost.path, lost.id, text_hash_of(change->arena, lost.text)))
        return NULL;
    note_old_copy(mending, path, burial->at);
    if (!lost.text)
        return dispute_returned(change, returned, end->dead ? NULL : end);
    if (!(rescued = map_get(&mending->corrections, lost.id))) {
        err = rescue_into_own_note(&rescued, change, &lost, returned->claim->context);
        map_put(&mending->corrections, change->arena, lost.id, rescued);
        map_put(mending->rescued, change->arena, lost.id, rescued);
    }
    return err ? err : dispute_returned(change, returned, rescued);
}

static bool was_buried_on_purpose(const struct memory *memory, const void *unused)
{
    (void)unused;
    return memory->dead && memory->id && !memory->is_state &&
           !text_equal(json_get_text(memory->stamp, STAMP_REASON), DELETED_BY_HAND);
}

static struct error *answer_returns(struct mending *mending)
{
    struct change *change = mending->change;
    struct memories tombstones;
    struct error *err =
        query_walk(&tombstones, change->arena, change->vault,
                   (struct walk){was_buried_on_purpose, .path = change->vault->settings.graveyard});

    for (size_t i = 0; !err && i < tombstones.count; i++)
        err = answer_return(mending, tombstones.items[i]);
    return err;
}

static bool has_banner(const struct note *note)
{
    struct span rest = note->text, line;

    while (span_next_line(&line, &rest))
        if (line_is_banner(line))
            return true;
    return false;
}

/* A formatter that knows no frontmatter turns it into a heading, and leaves the banner. */
static struct error *mark_as_dead_again(struct change *change, const struct loaded_note *revived,
                                        const json_t *keys)
{
    struct note note;

    vault_warn(change->vault, "%s: a rewrite took away the frontmatter of a tombstone; restored it",
               revived->path);
    note_stamp(&note, change->arena, &revived->note, &(struct stamping){.changes = keys}, 1);
    return change_write_note(NULL, change, revived->path, revived, &note);
}

/* For a note that was buried whole, and that the last commit still has as a tombstone. */
static struct error *answer_revival(struct mending *mending, const char *path)
{
    struct change *change = mending->change;
    struct loaded_note *revived;
    struct memory *correction = NULL;
    struct error *err = NULL;

    if (error_failed(note_cache_load(&revived, &change->note_cache, path)) ||
        revived->whole->dead || error_failed(change_may_write(change, path)))
        return NULL;

    struct note grave = version_committed(change, path);
    const char *pointer = json_get_text(grave.stamp.keys, STAMP_SUPERSEDED_BY);
    const struct memory *end = NULL;

    if (!stamp_is_tombstone(grave.stamp.keys) || !json_object_get(grave.stamp.keys, STAMP_ID))
        return NULL;
    if (has_banner(&revived->note) && !revived->note.stamp.yaml.data)
        return mark_as_dead_again(change, revived, grave.stamp.keys);
    if (pointer)
        err = find_pointer(&correction, &change->note_cache, path, pointer);
    if (!err && correction)
        err = find_chain_end(&end, &change->note_cache, correction);
    /* Taking out the keys, and leaving the banner, is how a person revives a tombstone. */
    if (has_banner(&revived->note))
        return err;
    ARRAY_EACH (memory, &revived->claims)
        if (!err && version_find_claim(&grave, memory->text_hash) && !is_settled(memory, INT64_MAX))
            err = dispute_returned(change, memory, end && !end->dead ? end : NULL);
    return err;
}

static void suspect_old_copies(struct mending *mending)
{
    struct change *change = mending->change;
    struct ledger_locations unstamped =
        index_unstamped_locations(change->arena, change->vault->index, NULL);
    struct map judged = {0}; /* one loss speaks for its note */
    int64_t added_at;

    ARRAY_EACH (location, &unstamped) {
        const char *path = location->path;

        if (!map_get(&mending->edited, path) || map_get(&judged, path) ||
            map_get(mending->rescued, location->id) || !rescue_is_valuable_loss(change, location))
            continue;
        map_put(&judged, change->arena, path, change);
        if (!error_failed(change_may_write(change, path)) &&
            rescue_gave_way_to_other_news(&added_at, change, location->id))
            note_old_copy(mending, path, added_at);
    }
}

struct error *record_rewrites(struct map *rescued, struct change *change,
                              const struct strings *edited)
{
    struct mending mending = {.change = change, .rescued = rescued};
    struct error *err = NULL;

    ARRAY_EACH (path, edited) {
        map_put(&mending.edited, change->arena, *path, change);
        if (!err && vault_is_note(change->vault, *path))
            err = answer_revival(&mending, *path);
    }
    if (err || (err = restore_all_stamps(&mending, edited)) || (err = answer_returns(&mending)))
        return err;
    suspect_old_copies(&mending);
    strings_sort_unique(&mending.old_copies);
    ARRAY_EACH (path, &mending.old_copies) {
        const int64_t *copied_before = map_get(&mending.copied_before, *path);

        if ((err = rescue_dropped_claims(rescued, change, *path, *copied_before)))
            return err;
    }
    return NULL;
}
