#include "sync/sync.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "history/ages.h"
#include "history/merging.h"
#include "history/remote.h"
#include "history/stored.h"
#include "history/write_lock.h"
#include "index/lookup.h"
#include "purge/purge.h"
#include "sync/checks.h"
#include "sync/driver.h"
#include "upkeep/hand_edits.h"
#include "vault/job.h"
#include "world/secret.h"

#include <unistd.h>

enum { MOST_ROUNDS = 12, PAUSE_MS = 100, OTHER_SYNC_WAIT_MS = 120000, REMARK_LENGTH = 200 };

struct sync_run {
    struct arena *arena;
    struct vault *vault;
    const struct sync_request *request;
    struct sync_result *result;
    struct receipt *receipt;
    bool dry_run;
    struct remote remote;
    const char *theirs; /* NULL while the remote is empty */
    const char *shared; /* what both sides had when they last met; may be NULL */
    struct aliases aliases;
    struct strings touched; /* the notes that the commits which came in have changed */
};

static struct error *read_head(const char **out, const struct sync_run *run)
{
    git_commit *head;
    struct error *err = repository_head(&head, run->remote.arena, run->remote.repository);

    *out = !err && head ? repository_format_id(run->arena, git_commit_id(head)) : NULL;
    return err;
}

static struct error *tree_of(git_tree **out, const struct sync_run *run, const char *id)
{
    return repository_tree_of(out, run->remote.arena, run->remote.repository, id);
}

static struct error *clash_error(const struct strings *clashes, struct arena *arena)
{
    return error_new(
        ERROR_SYSTEM,
        "%s%s; nothing was merged: choose with 'doxa sync --keep ours|theirs|both', or "
        "merge by hand with 'git pull --no-rebase'",
        clashes->items[0],
        clashes->count > 1
            ? arena_printf(arena, " (and %s)", text_count(arena, clashes->count - 1, "more file"))
            : "");
}

static const char *merge_message(const struct sync_run *run, const struct strings *remarks)
{
    struct buffer message = buffer_new(run->arena);

    buffer_printf(&message, "Sync with %s/%s\n\n", run->remote.name, run->remote.branch);
    ARRAY_EACH (remark, remarks)
        buffer_printf(&message, "- %s\n", secret_safe_line(run->arena, *remark, REMARK_LENGTH));
    buffer_printf(&message, "%s" TRAILER_CHANGE CHANGE_SYNC "\n", remarks->count ? "\n" : "");
    return message.data;
}

static struct error *make_merge(git_oid *out, struct merging *merging, const struct sync_run *run,
                                const char *ours)
{
    git_oid tree;
    struct error *err = merging_make_tree(&tree, merging, ours, run->theirs);

    if (err)
        return err;
    if (merging->clashes.count)
        return clash_error(&merging->clashes, run->arena);
    return merging_make_commit(out, merging, &tree, (const char *[]){ours, run->theirs},
                               merge_message(run, &merging->remarks), !run->dry_run);
}

static struct error *note_arrivals(struct sync_run *run, const struct merging *merging,
                                   const char *ours, const char *tip)
{
    struct arena *arena = run->arena;
    struct stored_changes changes = {0};
    git_tree *before, *after;
    struct error *err;

    ARRAY_EACH (remark, &merging->remarks)
        ARRAY_PUSH(arena, &run->result->remarks, arena_strdup(arena, *remark));
    ARRAY_EACH (alias, &merging->aliases)
        ARRAY_PUSH(
            arena, &run->aliases,
            (struct alias){arena_strdup(arena, alias->kept), arena_strdup(arena, alias->lost)});
    if ((err = tree_of(&before, run, ours)) || (err = tree_of(&after, run, tip)))
        return err;
    err = stored_compare(&changes, arena, run->remote.repository, before, after);
    ARRAY_EACH (change, &changes) {
        const char *path = path_within(change->path, vault_prefix(run->vault));

        if (path && vault_is_note(run->vault, path))
            ARRAY_PUSH(arena, &run->result->changed, path);
    }
    strings_sort_unique(&run->result->changed);
    return err;
}

static struct error *note_touched(struct sync_run *run, const char *ours)
{
    struct strings paths;
    struct error *err = remote_list_changed(&paths, &run->remote, run->theirs, ours);

    strings_sort_unique(&paths);
    ARRAY_EACH (path, &paths) {
        const char *own = path_within(*path, vault_prefix(run->vault));

        if (own && vault_is_note(run->vault, own))
            ARRAY_PUSH(run->arena, &run->touched, own);
    }
    return err;
}

static struct error *bring_in_locked(struct txn_result *written, struct sync_run *run,
                                     struct txn *txn, struct arena *scratch)
{
    struct merging merging = {scratch, run->vault, txn_repository(txn), .keep = run->request->keep};
    const char *ours;
    size_t behind, ahead;
    git_oid tip;
    struct error *err;

    if ((err = read_head(&ours, run)) ||
        (err = remote_count(&behind, &run->remote, run->theirs, ours)) || !behind ||
        (err = remote_count(&ahead, &run->remote, ours, run->theirs)))
        return err;
    if (!ahead)
        git_oid_fromstr(&tip, run->theirs);
    else if ((err = make_merge(&tip, &merging, run, ours)))
        return err;

    const char *id = repository_format_id(scratch, &tip);

    if ((err = sync_check_settings(&run->remote, id, "the merged settings", true)) ||
        ((ahead || behind > 1) && (err = note_touched(run, ours))) ||
        (err = txn_advance(written, txn, &tip)))
        return err;
    run->result->pulled += behind;
    run->result->merged |= ahead > 0;
    return note_arrivals(run, &merging, ours, id);
}

/* Merges what was fetched, in one transaction. The lock is never held while the network is in
 * use. */
static struct error *bring_in(bool *raced, struct sync_run *run)
{
    struct arena *scratch = arena_new();
    struct txn_result written = {0};
    struct txn *txn;
    struct error *err = txn_begin(&txn, run->arena, run->vault, run->dry_run);

    if (!err)
        err = bring_in_locked(&written, run, txn, scratch);
    arena_free(scratch);
    txn_end(txn);
    *raced = written.raced;
    run->receipt->diff = written.diff;
    return err;
}

static struct error *read_settings_again(struct vault *vault)
{
    struct vault *fresh;
    struct error *err = vault_open(&fresh, vault->arena, vault->folder);

    if (!err)
        vault->settings = fresh->settings;
    return err;
}

static struct error *commit_hand_edits(const struct sync_run *run)
{
    struct commit_request request = {.allows_secrets = run->request->allows_secrets};
    struct receipt receipt;
    struct error *err = change_commit(&receipt, run->arena, run->vault, &request, false);

    run->result->held_back = request.held_back;
    return err;
}

/* Words that both sides wrote, on different days, must get the same age in every clone. */
static struct error *date_claims(struct sync_run *run)
{
    index_doubt_ages(run->vault->index, &run->touched);
    run->touched.count = 0;
    return history_date_claims(run->vault);
}

/* What follows from the two sides' changes together is a change of its own. If a crash comes
 * first, the next sync makes it. */
static struct error *reconcile(struct sync_run *run)
{
    struct receipt receipt;
    struct error *err;

    if ((err = read_settings_again(run->vault)) || (err = index_fresh(run->vault)) ||
        (err = date_claims(run)) || (err = change_purge_again(&receipt, run->arena, run->vault)))
        return err;
    err =
        change_reconcile(&receipt, &run->result->rivalries, run->arena, run->vault, &run->aliases);
    run->aliases = (struct aliases){0};
    return err;
}

/* An editor may save a note between the commit of hand edits and the merge. */
static struct error *catch_up(struct sync_run *run)
{
    for (int attempt = 1;; attempt++) {
        const char *ours;
        bool raced = false;
        struct error *err = run->dry_run ? NULL : commit_hand_edits(run);

        if (err || (err = read_head(&ours, run)) || !run->theirs ||
            remote_is_within(&run->remote, run->theirs, ours))
            return err;
        err = bring_in(&raced, run);
        if (!err)
            return run->dry_run ? NULL : reconcile(run);
        if (raced && run->result->held_back.count)
            return error_context(
                err,
                "%s seems to hold a secret, and so stays uncommitted ('doxa commit' names the line)",
                run->result->held_back.items[0]);
        if (!raced || run->dry_run || attempt == MOST_ROUNDS / 2)
            return err;
        error_free(err);
    }
}

static struct error *fetch_and_check(struct sync_run *run)
{
    const struct remote *remote = &run->remote;
    const char *ours;
    struct error *err;

    if ((err = remote_fetch(&run->theirs, remote)) || (err = read_head(&ours, run)) ||
        text_equal(ours, run->theirs))
        return err;
    if (run->theirs && !remote_is_within(remote, run->theirs, ours) &&
        ((err = sync_check_settings(remote, run->theirs, remote->name, false)) ||
         (err = remote_verify(remote, run->theirs))))
        return err;
    if (!run->request->join && (err = sync_check_histories(remote, ours, run->theirs, run->shared)))
        return err;
    return sync_check_outgoing(remote, ours, run->theirs);
}

/* The commit that is checked is the one that is pushed, whatever is committed meanwhile. */
static struct error *push(bool *overtaken, struct sync_run *run)
{
    const struct remote *remote = &run->remote;
    const char *ours;
    size_t ahead;
    struct error *err;

    if ((err = read_head(&ours, run)) || (err = remote_count(&ahead, remote, ours, run->theirs)))
        return err;
    if (run->dry_run) {
        run->result->pushed = ahead + run->result->merged;
        return ahead ? remote_refuse_secrets(remote, ours, run->theirs) : NULL;
    }
    if (run->theirs) {
        run->shared = run->theirs;
        err = remote_note_shared(remote, run->shared);
    }
    if (err || !ahead)
        return err;
    if ((err = sync_check_outgoing(remote, ours, run->theirs)) ||
        (err = remote_push(overtaken, remote, ours, run->theirs)))
        return err;
    run->result->pushed = ahead;
    return remote_note_shared(remote, ours);
}

/* Waits for a random time, so that clones whose pushes collided do not try again together. */
static void pause_before(int round)
{
    const int64_t seeds[] = {clock_elapsed_ms(), getpid()};

    clock_sleep_ms((int64_t)(hash_quick((struct span){(const char *)seeds, sizeof seeds}, 0) %
                             (uint64_t)(round * round * PAUSE_MS / 4)));
}

static struct error *fetch_merge_and_push(struct sync_run *run)
{
    for (int round = 1;; round++) {
        bool overtaken = false;
        struct error *err;

        if ((err = fetch_and_check(run)) || (err = catch_up(run)))
            return err;
        err = push(&overtaken, run);
        if (!err || !overtaken || round == MOST_ROUNDS)
            return err;
        error_free(err);
        pause_before(round);
    }
}

static struct error *open_remote(struct remote *remote, const char *name)
{
    const struct vault *vault = remote->vault;
    struct error *err;

    if (!vault->work_tree)
        return error_new(ERROR_SYSTEM, "%s is not in a git repository; run 'doxa init' there",
                         vault->folder);
    if (!vault->settings.commits)
        return error_new(
            ERROR_INPUT,
            "this vault has 'commit: never', so its changes travel with your own commits; "
            "use git, and 'doxa driver install' to have its notes merged");
    if ((err = repository_open(&remote->repository, remote->arena, vault->work_tree)) ||
        (err = remote_choose(remote, name)))
        return err;
    if (vault->settings.branch && !text_equal(vault->settings.branch, remote->local_branch))
        return error_new(ERROR_SYSTEM,
                         "the vault's branch is %s, but %s is checked out; switch to it, or use "
                         "'doxa config branch'",
                         vault->settings.branch, remote->local_branch);
    return NULL;
}

struct error *sync_check_setup(struct arena *arena, const struct vault *vault)
{
    return open_remote(&(struct remote){.arena = arena, .vault = vault}, NULL);
}

/* A second sync waits for the first: its caller is told that all is in step when it returns. */
static struct error *wait_for_other_sync(struct arena *arena, const struct vault *vault)
{
    /* Refuses, before anything is fetched, to run from the hook of a write that is under way. */
    if (write_lock_awaits_us(vault, WRITE_LOCK))
        return error_new(ERROR_SYSTEM, CALLED_BY_HOOK);
    return write_lock_take(arena, vault, "sync.lock", OTHER_SYNC_WAIT_MS);
}

static struct error *run_sync(struct sync_run *run)
{
    struct remote *remote = &run->remote;
    const char *before, *after;
    struct error *err;

    if ((err = open_remote(remote, run->request->remote)) ||
        (err = wait_for_other_sync(remote->arena, run->vault)) || (err = read_head(&before, run)) ||
        (err = remote_last_shared(&run->shared, remote, before)))
        return err;
    run->result->remote = arena_strdup(run->arena, remote->name);
    run->result->branch = arena_strdup(run->arena, remote->branch);
    /* First, since a clash may send the user to `git pull`. */
    if (!run->dry_run)
        driver_offer(remote->arena, run->vault, remote->repository);
    /* A pull by hand, or a sync that died, may have brought a purge. */
    if (!run->dry_run && (err = change_purge_again(&(struct receipt){0}, run->arena, run->vault)))
        return err;
    if ((err = fetch_merge_and_push(run)) || run->dry_run || (err = read_head(&after, run)))
        return err;
    run->receipt->changed = !text_equal(before, after);
    run->receipt->commit = run->receipt->changed ? after : NULL;
    return remote_keep_as_upstream(remote);
}

struct error *change_sync(struct receipt *out, struct sync_result *result, struct arena *arena,
                          struct vault *vault, const struct sync_request *request, bool dry_run)
{
    struct sync_run run = {.arena = arena,
                           .vault = vault,
                           .request = request,
                           .result = result,
                           .receipt = out,
                           .dry_run = dry_run,
                           .remote = {arena_new(), vault, .timeout_ms = request->timeout_ms,
                                      .may_ask = request->may_ask,
                                      .allows_secrets = request->allows_secrets}};

    *out = (struct receipt){0};
    *result = (struct sync_result){0};

    struct error *err = run_sync(&run);

    if (!dry_run && result->remote)
        job_end(vault, JOB_SYNC, err);
    arena_free(run.remote.arena);
    return err;
}
