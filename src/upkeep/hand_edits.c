#include "upkeep/hand_edits.h"

#include "base/clock.h"
#include "change/recheck.h"
#include "history/past.h"
#include "memory/cited.h"
#include "memory/list.h"
#include "upkeep/forks.h"
#include "upkeep/missing.h"
#include "upkeep/vanished.h"
#include "upkeep/versions.h"
#include "vault/settings_notes.h"

#include <string.h>

static bool lacks_words(const struct memory *memory, const void *context)
{
    (void)context;
    return memory->own_stamp && !memory->dead && memory->stamp_place != STAMP_IN_LEDGER &&
           !json_object_get(memory->own_stamp, STAMP_TEXT_HASH) &&
           (json_object_get(memory->own_stamp, STAMP_VERIFIED) ||
            json_object_get(memory->own_stamp, STAMP_CHECK));
}

/* A note as the last commit has it. It has no text if that is how the note still is. */
struct committed {
    const struct loaded_note *now;
    struct note note;
    struct map words;
    struct map lost_words; /* a stamp's keys to the words that it was on, if those are gone */
};

static struct committed read_committed(struct change *change, const struct loaded_note *loaded_note)
{
    struct arena *arena = change->arena;
    struct committed old = {.now = loaded_note};
    struct span bytes = {0};

    if (error_failed(past_read_committed(&bytes, arena, change->vault, txn_repository(change->txn),
                                         loaded_note->path)) ||
        !bytes.data || span_equal(bytes, loaded_note->bytes) ||
        error_failed(settings_read_note(&old.note, arena, &change->vault->settings,
                                        loaded_note->path, bytes)))
        return (struct committed){.now = loaded_note};

    struct map standing = version_words(arena, &loaded_note->note);

    old.words = version_words(arena, &old.note);
    ARRAY_EACH (claim, &old.note.claims) {
        const char *keys = claim->stamp.keys ? json_canonical(arena, claim->stamp.keys) : NULL;

        if (keys && !map_get(&standing, claim->text_hash) && !map_get(&old.lost_words, keys))
            map_put(&old.lost_words, arena, keys, claim->text_hash);
    }
    return old;
}

/* If the last commit has this very stamp over other words, it was made for those. */
static const char *stamped_words(struct arena *arena, const struct committed *old,
                                 const struct memory *memory)
{
    if (memory->stamp_place == STAMP_IN_FRONTMATTER)
        return json_equal(old->note.stamp.keys, memory->own_stamp)
                   ? note_text_hash(arena, &old->note)
                   : memory->text_hash;
    if (map_get(&old->words, memory->text_hash))
        return memory->text_hash;
    return text_or(map_get(&old->lost_words, json_canonical(arena, memory->own_stamp)),
                   memory->text_hash);
}

static struct error *tie_stamps_to_words(struct change *change)
{
    struct committed old = {0};
    struct memories unhashed;
    struct memory *memory;
    struct error *err =
        query_walk(&unhashed, change->arena, change->vault,
                   (struct walk){lacks_words, .watched_only = true, .wholes = true});

    for (size_t i = 0; !err && i < unhashed.count; i++) {
        if (error_failed(change_may_write(change, unhashed.items[i]->path)) ||
            (err = change_find(&memory, change, unhashed.items[i])) || !memory ||
            (memory->stamp_place == STAMP_IN_COMMENT && !memory->claim->stamp.keys))
            continue;
        if (old.now != memory->loaded_note)
            old = read_committed(change, memory->loaded_note);
        change_detail(change, "tied the stamp at %s:%zu to its words", memory->path, memory->line);
        err = record_stamp_keys(
            change, memory,
            json_own(change->arena, json_pack("{ss}", STAMP_TEXT_HASH,
                                              stamped_words(change->arena, &old, memory))));
    }
    return err;
}

/* A measurement from before an objection must not seem to answer it by being recorded later. */
static bool has_unrecorded_stamp(const struct memory *memory)
{
    if (!json_object_get(memory->own_stamp, STAMP_ID) || memory->stamp_place == STAMP_IN_LEDGER ||
        memory->dead || memory->text_changed || memory->stated_day != memory->verified_day ||
        !text_equal(json_get_text(memory->own_stamp, STAMP_VERIFIED),
                    verified_name(memory->stated)) ||
        (memory->dispute && memory->stated_day < memory_disputed_day(memory)))
        return false;
    ARRAY_EACH (item, &memory->belief)
        if (!item->entry)
            return true;
    return false;
}

/* Without an entry, the next edit of the stamp would erase what it says now. */
static struct error *adopt_stamp(struct change *change, struct memory *memory, struct roots *roots)
{
    struct arena *arena = change->arena;
    json_t *entry = json_own(arena, json_pack("{sssb}", "type", ENTRY_ASSERTION, "adopted", true));
    struct error *err = NULL;

    if (!has_unrecorded_stamp(memory) || error_failed(change_may_write(change, memory->path)))
        return NULL;
    json_set_text(entry, "verified", verified_name(memory->stated));
    json_set_text(entry, "date", clock_format_day(arena, memory->stated_day));
    json_set_present(entry, "evidence", memory->evidence);
    if (memory->stated == VERIFIED_MEASURED && memory->stated_day == change->vault->today &&
        (roots->host || !(err = roots_load(roots, arena, change->vault, NULL))))
        json_object_set(
            entry, "cited",
            cited_file(arena, change->vault, roots, memory->rule->root, memory->evidence));
    change_detail(change, "recorded the stamp at %s:%zu", memory->path, memory->line);
    return err ? err : record_entry(change, memory, entry);
}

static struct error *adopt_stamps(struct change *change, const struct strings *edited)
{
    struct roots roots = {0};
    struct loaded_note *loaded_note;
    struct error *err = NULL;

    ARRAY_EACH (path, edited) {
        if (!vault_is_note(change->vault, *path) ||
            error_failed(note_cache_load(&loaded_note, &change->note_cache, *path)))
            continue;
        if (!err && !loaded_note->whole->claim)
            err = adopt_stamp(change, loaded_note->whole, &roots);
        for (size_t i = 0; !err && i < loaded_note->claims.count; i++)
            err = adopt_stamp(change, &loaded_note->claims.items[i], &roots);
    }
    return err;
}

static struct error *record_edits(struct change *change, struct commit_request *request)
{
    struct strings paths, own = {0};
    struct error *err =
        past_uncommitted(&paths, change->arena, change->vault, txn_repository(change->txn));

    request->edited = request->held_back = (struct strings){0};
    ARRAY_EACH (path, &paths) {
        if (vault_owns(change->vault, *path)) {
            ARRAY_PUSH(change->arena, &own, *path);
            txn_adopt(change->txn, *path);
        }
    }
    if (err || (!request->allows_deletions && (err = refuse_if_many_vanished(change, &own))))
        return err;
    if (request->allows_secrets)
        txn_allow_edited_secrets(change->txn);
    txn_hold_back_secrets(change->txn);
    ARRAY_EACH (path, &own) {
        struct strings *list =
            txn_held_back(change->txn, *path) ? &request->held_back : &request->edited;

        ARRAY_PUSH(change->arena, list, *path);
    }
    if ((err = record_missing_claims(change, &request->edited)) ||
        (err = record_forks(NULL, change)) || (err = record_rechecks(change)) ||
        (err = tie_stamps_to_words(change)))
        return err;
    return adopt_stamps(change, &request->edited);
}

struct error *record_hand_edits(struct strings *edited, struct change *change)
{
    struct commit_request request = {0};
    struct error *err = record_edits(change, &request);

    if (edited)
        *edited = request.edited;
    return err;
}

static struct error *commit_edits(struct change *change, void *context)
{
    struct commit_request *request = context;
    const char *obstacle = txn_cannot_commit(change->txn);

    /* On a branch, it is git's own commit that is in the way, and that must not be made to fail. */
    if (obstacle && !repository_branch(change->arena, txn_repository(change->txn)))
        return error_new(ERROR_SYSTEM, "nothing was committed: %s", obstacle);

    struct error *err = record_edits(change, request);

    if (request->message && *request->message)
        change_describe(change, "%s", request->message);
    else if (request->edited.count == 1)
        change_describe(change, "Record a hand edit to %s", request->edited.items[0]);
    else
        change_describe(change, "Record hand edits to %zu files", request->edited.count);
    change->hand_subject = change->subject;
    change_describe(change, "Bring stamps and tombstones up to date with hand edits");
    return err;
}

struct error *change_commit(struct receipt *out, struct arena *arena, struct vault *vault,
                            struct commit_request *request, bool dry_run)
{
    return change_run(out, arena, vault, "commit", dry_run, commit_edits, request);
}
