#include "change/hand_edits.h"

#include "base/clock.h"
#include "base/file.h"
#include "history/past.h"
#include "index/lookup.h"
#include "query/list.h"

#include <string.h>

static bool lacks_words(const struct memory *memory, const void *context)
{
    (void)context;
    return memory->own && !memory->dead && memory->home != HOME_LEDGER &&
           !json_object_get(memory->own, "words") &&
           (json_object_get(memory->own, "verified") || json_object_get(memory->own, "check"));
}

static struct error *tie_stamps_to_words(struct change *change)
{
    struct memories untied;
    struct memory *memory;
    struct error *err =
        query_walk(&untied, change->arena, change->vault,
                   (struct walk){lacks_words, .watched_only = true, .wholes = true});

    for (size_t i = 0; !err && i < untied.count; i++) {
        if (error_failed(change_may_write(change, untied.items[i]->path)) ||
            (err = change_find(&memory, change, untied.items[i])) || !memory ||
            (memory->home == HOME_COMMENT && !memory->claim->stamp.keys))
            continue;
        change_detail(change, "tied the stamp at %s:%zu to its words", memory->path, memory->line);
        err = record_stamp_keys(change, memory,
                                json_own(change->arena, json_pack("{ss}", "words", memory->words)));
    }
    return err;
}

static const char *whole_text(struct arena *arena, const struct note *note)
{
    struct strings texts = {0};

    ARRAY_EACH (claim, &note->claims)
        if (!json_object_get(claim->stamp.keys, "id"))
            ARRAY_PUSH(arena, &texts, claim->text);
    return texts.count ? strings_join(arena, &texts, " ") : NULL;
}

struct lost_claims claims_with_ids(struct arena *arena, const char *path, struct span bytes)
{
    struct lost_claims claims = {0};
    struct note note = {0};

    if (bytes.data && bytes.length <= NOTE_SIZE_LIMIT)
        error_free(note_read(&note, arena, bytes));
    if (json_object_get(note.stamp.keys, "id") && whole_text(arena, &note))
        ARRAY_PUSH(arena, &claims,
                   (struct lost_claim){json_get_text(note.stamp.keys, "id"),
                                       whole_text(arena, &note), path, note.stamp.keys});
    ARRAY_EACH (claim, &note.claims)
        if (json_object_get(claim->stamp.keys, "id"))
            ARRAY_PUSH(arena, &claims,
                       (struct lost_claim){json_get_text(claim->stamp.keys, "id"), claim->text,
                                           path, claim->stamp.keys});
    return claims;
}

struct lost_claim claim_in_ledger(struct arena *arena, const char *id, const struct ledger *ledger)
{
    const struct entry *last = ledger_latest_with(ledger, "path", NULL);
    const struct entry *worded = last ? ledger_latest_with(ledger, "text", last->words) : NULL;
    struct lost_claim claim = {.id = id};
    json_t *keys = json_new_object(arena);

    if (!worded || !json_get_text(worded->json, "text"))
        return claim;
    ARRAY_EACH (entry, ledger) {
        if (entry->withdrawn || !text_equal(entry->words, last->words))
            continue;
        if (entry_supports(entry)) {
            json_set_text(keys, "verified", json_get_text(entry->json, "verified"));
            json_set_text(keys, "verified_date", clock_format_day(arena, entry->day));
            json_set_text(keys, "evidence", json_get_text(entry->json, "evidence"));
        }
        json_object_update(keys, json_object_get(entry->json, "stamp"));
    }
    json_set_text(keys, "words", last->words);
    return (struct lost_claim){id, text_fold(arena, span_of(json_get_text(worded->json, "text"))),
                               json_get_text(last->json, "path"), keys};
}

/* A stamp that no longer parses, or a note that the settings now leave out, is not a deletion. */
static bool is_only_unreadable(struct change *change, const struct lost_claim *claim)
{
    struct sheet *sheet;

    if (!file_exists(vault_path(change->arena, change->vault, claim->path)))
        return false;
    if (!index_has_note(change->vault->index, claim->path) ||
        error_failed(shelf_load(&sheet, &change->shelf, claim->path)))
        return true;
    ARRAY_EACH (memory, &sheet->claims)
        if (text_equal(memory->text, claim->text))
            return true;
    return strstr(sheet->note.text.data, claim->id) ||
           text_equal(text_fold(change->arena, span_of(sheet->whole->text)), claim->text);
}

static struct error *bury_if_deleted(struct change *change, struct map *handled,
                                     const struct lost_claim *claim)
{
    struct memory *found;
    struct error *err;

    if (!claim->text || !claim->path || map_get(handled, claim->id) ||
        json_object_get(claim->keys, "superseded_by") || json_object_get(claim->keys, "retracted"))
        return NULL;
    map_put(handled, change->arena, claim->id, claim);
    if ((err = find_id(&found, &change->shelf, claim->id)) || found ||
        is_only_unreadable(change, claim))
        return err;
    return bury_lost(change, claim, "deleted or reworded by hand");
}

static struct error *bury_deleted_since_commit(struct change *change, struct map *handled,
                                               const char *path)
{
    struct span committed;
    struct error *err = past_read_committed(&committed, change->arena, change->vault,
                                            txn_repository(change->txn), path);
    struct lost_claims claims =
        err ? (struct lost_claims){0} : claims_with_ids(change->arena, path, committed);

    for (size_t i = 0; !err && i < claims.count; i++)
        err = bury_if_deleted(change, handled, &claims.items[i]);
    return err;
}

/* A claim that was only set aside or tried never had a stamp, and leaves no tombstone. */
static bool was_stamped(const struct ledger *ledger)
{
    ARRAY_EACH (entry, ledger)
        if (!entry->withdrawn && !json_object_get(entry->json, "adopted") &&
            (entry_supports(entry) || text_equal(entry->type, ENTRY_DEFEATER) ||
             text_equal(entry->type, ENTRY_STAMP)))
            return true;
    return false;
}

/* These were deleted in a commit of the user's own, or never had their stamp in the note. */
static struct error *bury_loose(struct change *change, struct map *handled)
{
    struct traces traces = index_loose_traces(change->arena, change->vault->index, NULL);
    struct ledger ledger;
    struct error *err = NULL;

    for (size_t i = 0; !err && i < traces.count; i++) {
        const struct trace *trace = &traces.items[i];

        if ((trace->occurrence == WHOLE_NOTE &&
             index_has_note(change->vault->index, trace->path)) ||
            (err = vault_read_ledger(&ledger, change->arena, change->vault, trace->id)) ||
            !was_stamped(&ledger))
            continue;

        struct lost_claim claim = claim_in_ledger(change->arena, trace->id, &ledger);

        err = bury_if_deleted(change, handled, &claim);
    }
    return err;
}

struct error *record_hand_edits(struct strings *edited, struct change *change)
{
    struct strings paths, own = {0};
    struct map handled = {0};
    struct error *err =
        past_uncommitted(&paths, change->arena, change->vault, txn_repository(change->txn));

    for (size_t i = 0; !err && i < paths.count; i++) {
        if (!vault_owns(change->vault, paths.items[i]))
            continue;
        ARRAY_PUSH(change->arena, &own, paths.items[i]);
        txn_adopt(change->txn, paths.items[i]);
        if (vault_is_note(change->vault, paths.items[i]))
            err = bury_deleted_since_commit(change, &handled, paths.items[i]);
    }
    if (edited)
        *edited = own;
    if (err || (err = bury_loose(change, &handled)))
        return err;
    return tie_stamps_to_words(change);
}

static struct error *commit_edits(struct change *change, void *context)
{
    struct commit_request *request = context;
    struct error *err = record_hand_edits(&request->edited, change);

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
