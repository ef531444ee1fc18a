/* Running a change: its rounds, its commit and its receipt. change.c has what its steps use. */
#include "change/change.h"

#include "base/path.h"
#include "change/migrate.h"
#include "history/write_lock.h"
#include "index/index.h"
#include "vault/shared_ledger.h"

#include <assert.h>
#include <stdio.h>

enum { ADDRESS_SIZE = 32, MOST_ATTEMPTS = 20 };

static const char *commit_message(const struct change *change, const char *verb)
{
    struct buffer message = buffer_new(change->arena);
    size_t details = change->discreet ? 0 : change->details.count;

    buffer_printf(&message, "%s\n\n", text_or(change->discreet ? NULL : change->subject, verb));
    for (size_t i = 0; i < details && i < CHANGE_MOST_DETAILS; i++)
        buffer_printf(&message, "- %s\n", change->details.items[i]);
    if (details > CHANGE_MOST_DETAILS)
        buffer_printf(&message, "- and %zu more\n", details - CHANGE_MOST_DETAILS);
    buffer_printf(&message, "%s" TRAILER_CHANGE "%s\n", details ? "\n" : "", verb);
    ARRAY_EACH (trailer, &change->trailers)
        buffer_printf(&message, "%s\n", *trailer);
    if (change->vault->source)
        buffer_printf(&message, "Doxa-Source: %s\n",
                      text_printable(change->arena,
                                     text_fold(change->arena, span_of(change->vault->source)),
                                     false));
    return message.data;
}

static const char *address_of(char key[ADDRESS_SIZE], const struct memory *memory)
{
    snprintf(key, ADDRESS_SIZE, "%p", (const void *)memory);
    return key;
}

const struct memory *receipt_latest(const struct receipt *receipt, const struct memory *reported)
{
    char key[ADDRESS_SIZE];
    const struct memory *latest = map_get(&receipt->latest, address_of(key, reported));

    return latest ? latest : reported;
}

static void name_results(struct receipt *receipt)
{
    if (!receipt->memories.count)
        return;
    receipt->memory = receipt->memories.items[0];
    /* A private tombstone has no ledger to name its replacement. */
    if (receipt->is_private && receipt->memories.count > 1)
        receipt->replacement = receipt->memories.items[1];

    const struct entry *burial = ledger_latest(&receipt->memory->ledger, ENTRY_RETRACTION, NULL);
    const char *successor = burial ? json_get_text(burial->json, "by") : NULL;

    ARRAY_EACH (memory, &receipt->memories)
        if (successor && text_equal((*memory)->id, successor))
            receipt->replacement = *memory;
}

static struct error *finish(struct receipt *out, struct change *change)
{
    struct error *err = change_settle(change);

    if (err)
        return err;
    if (change->vault->pending.count && !change->is_private && (err = migrate_within(change)))
        return err;
    ARRAY_EACH (reported, &change->reported) {
        char key[ADDRESS_SIZE];
        struct memory *now;

        if ((err = change_find(&now, change, *reported)))
            return err;
        /* A rival may have been buried since it was weighed. */
        if (now && now->rivals.count)
            memory_reassess(now, change->arena, change->vault);
        map_put(&out->latest, change->arena,
                arena_strdup(change->arena, address_of(key, *reported)), now);
        ARRAY_PUSH(change->arena, &out->memories, now ? now : *reported);
    }
    out->is_private = change->is_private;
    name_results(out);
    if (change->other)
        out->other = receipt_latest(out, change->other);
    return NULL;
}

static void take_message_of_round(struct change *change, const struct change *round)
{
    change->discreet |= round->discreet;
    ARRAY_EACH (detail, &round->details)
        change_detail(change, "%s", *detail);
    ARRAY_EACH (trailer, &round->trailers)
        ARRAY_PUSH(change->arena, &change->trailers, arena_strdup(change->arena, *trailer));
}

struct error *change_run_round(struct change *change, change_step *step, void *request)
{
    struct error *err = change_settle(change);

    assert(!change->reported.count);
    if (err)
        return err;

    struct arena *arena = arena_new();
    struct change round = {.arena = arena,
                           .vault = change->vault,
                           .txn = change->txn,
                           .dry_run = change->dry_run,
                           .note_cache = {.arena = arena, .vault = change->vault},
                           .whole = change};

    err = step(&round, request);
    if (!err)
        err = change_settle(&round);
    take_message_of_round(change, &round);

    struct strings kept = txn_keep_bytes(change->txn, arena), written = round.shared_ledgers;

    ARRAY_EACH (path, &kept)
        if (!text_equal(*path, SHARED_LEDGER))
            ARRAY_PUSH(arena, &written, *path);
    strings_sort_unique(&written);
    err = error_first(err, index_take_pending(change->vault, &written));
    change->note_cache = (struct note_cache){.arena = change->arena, .vault = change->vault};
    arena_free(arena);
    return err;
}

/* Where notes are ignored, a commit that seems to record them all would hold none. */
static void warn_if_notes_are_ignored(const struct change *change)
{
    const char *sample = path_join(change->arena, change->vault->settings.folder, "note.md");

    if (change->vault->settings.commits && txn_ignores(change->txn, sample))
        vault_warn(change->vault,
                   "git ignores new notes such as %s, so doxa cannot record them; see 'git "
                   "check-ignore -v %s'",
                   sample, sample);
}

struct committing {
    struct change *change;
    const char *message;
    struct txn_result *result;
    struct error *err;
};

static void commit(void *context)
{
    struct committing *job = context;

    job->err = txn_commit(job->result, job->change->txn, job->message, job->change->hand_subject);
}

/* Closing the index would wait for the disk to take its log. Here it waits beside the commit. */
static void flush_index(void *index)
{
    sqlite3_wal_checkpoint(((struct index *)index)->db.handle, NULL);
}

static struct error *finish_and_commit(struct receipt *out, struct txn_result *result,
                                       struct change *change, const char *verb)
{
    struct error *err = finish(out, change);

    if (err)
        return err;

    struct committing committing = {change, commit_message(change, verb), result, NULL};

    parallel_both((struct side_job){commit, &committing},
                  (struct side_job){flush_index, change->vault->index});
    if (committing.err)
        return committing.err;
    change->vault->has_committed |= result->commit != NULL;
    out->commit = result->commit;
    out->diff = result->diff;
    out->changed = result->changed;
    warn_if_notes_are_ignored(change);
    return NULL;
}

/* A git hook may well run these, and what they leave unrecorded their next run records. */
static bool may_go_unrecorded(const char *verb)
{
    static const char *const verbs[] = {"audit", "check", "commit", "decay", "lint"};

    return text_position(verb, verbs, COUNT_OF(verbs)) < COUNT_OF(verbs);
}

struct error *change_run(struct receipt *out, struct arena *arena, struct vault *vault,
                         const char *verb, bool dry_run, change_step *step, void *request)
{
    if (!dry_run && may_go_unrecorded(verb))
        dry_run = write_lock_awaits_us(vault, WRITE_LOCK);
    for (int attempt = 1;; attempt++) {
        struct change change = {.arena = arena,
                                .vault = vault,
                                .dry_run = dry_run,
                                .note_cache = {.arena = arena, .vault = vault}};
        struct txn_result result = {0};
        struct error *err = txn_begin(&change.txn, arena, vault, dry_run);

        *out = (struct receipt){0};
        vault->is_changing = true;
        if (!err)
            err = step(&change, request);
        if (!err)
            err = finish_and_commit(out, &result, &change, verb);
        txn_end(change.txn);
        shared_ledger_forget(vault);
        vault->is_changing = false;
        if (!result.raced || attempt == MOST_ATTEMPTS)
            return err;
        error_free(err);
    }
}
