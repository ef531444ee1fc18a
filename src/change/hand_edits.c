#include "change/hand_edits.h"

#include "change/missing.h"
#include "history/past.h"
#include "query/list.h"

static bool lacks_words(const struct memory *memory, const void *context)
{
    (void)context;
    return memory->own && !memory->dead && memory->home != HOME_LEDGER &&
           !json_object_get(memory->own, "words") &&
           (json_object_get(memory->own, "verified") || json_object_get(memory->own, "check"));
}

static bool has_words(const struct note *note, const char *words)
{
    ARRAY_EACH (claim, &note->claims)
        if (text_equal(claim->words, words))
            return true;
    return false;
}

/* If the last commit has this very stamp over other words, it was made for those. */
static const char *stamped_words(struct change *change, const struct memory *memory)
{
    struct span bytes = {0};
    struct note old;

    if (error_failed(past_read_committed(&bytes, change->arena, change->vault,
                                         txn_repository(change->txn), memory->path)) ||
        !bytes.data || span_equal(bytes, memory->sheet->bytes) ||
        error_failed(note_read(&old, change->arena, bytes)))
        return memory->words;
    if (memory->home == HOME_FRONTMATTER)
        return json_equal(old.stamp.keys, memory->own) ? note_words(change->arena, &old)
                                                       : memory->words;
    ARRAY_EACH (claim, &old.claims)
        if (json_equal(claim->stamp.keys, memory->own) && !has_words(&old, memory->words) &&
            !has_words(&memory->sheet->note, claim->words))
            return claim->words;
    return memory->words;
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
        err = record_stamp_keys(
            change, memory,
            json_own(change->arena, json_pack("{ss}", "words", stamped_words(change, memory))));
    }
    return err;
}

struct error *record_hand_edits(struct strings *edited, struct change *change)
{
    struct strings paths, own = {0};
    struct error *err =
        past_uncommitted(&paths, change->arena, change->vault, txn_repository(change->txn));

    ARRAY_EACH (path, &paths) {
        if (vault_owns(change->vault, *path)) {
            ARRAY_PUSH(change->arena, &own, *path);
            txn_adopt(change->txn, *path);
        }
    }
    if (edited)
        *edited = own;
    if (err || (err = record_missing_claims(change, &own)))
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
