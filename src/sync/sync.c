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
#include "sync/driver.h"
#include "upkeep/hand_edits.h"
#include "vault/job.h"
#include "world/secret.h"

#include <unistd.h>

enum { MOST_ROUNDS = 12, PAUSE_MS = 100, TWIN_WAIT_MS = 120000, REMARK_LENGTH = 200 };

struct sync_syncing {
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

static struct error *read_head(const char **out, const struct sync_syncing *syncing)
{
    git_commit *head;
    struct error *err = repository_head(&head, syncing->remote.arena, syncing->remote.repository);

    *out = !err && head ? repository_format_id(syncing->arena, git_commit_id(head)) : NULL;
    return err;
}

static struct error *tree_of(git_tree **out, const struct sync_syncing *syncing, const char *id)
{
    return repository_tree_of(out, syncing->remote.arena, syncing->remote.repository, id);
}

/* Settings that this doxa cannot read would stop every command. A commit may have none only if no
 * vault has been there yet. */
static struct error *check_settings(const struct sync_syncing *syncing, const char *commit,
                                    const char *whose, bool required)
{
    struct arena *arena = syncing->remote.arena;
    const char *path = path_join(arena, vault_prefix(syncing->vault), VAULT_CONFIG);
    struct settings settings;
    struct span bytes;
    git_tree *tree;
    json_t *all;
    struct error *err;

    if ((err = tree_of(&tree, syncing, commit)) ||
        (err =
             stored_read(&bytes, arena, syncing->remote.repository, path, stored_find(tree, path))))
        return err;
    if (!bytes.data)
        return required ? error_new(ERROR_SYSTEM, "%s has been deleted on %s; restore it there",
                                    path, syncing->remote.name)
                        : NULL;
    if ((err = settings_parse_file(&all, arena, path, bytes)) ||
        (err = settings_read(&settings, arena, all)))
        err->kind = ERROR_SYSTEM;
    return error_context(err, "%s", whose);
}

/* After a purge the user cleans git's history. A merge would put the old history back. */
static struct error *check_histories(const struct sync_syncing *syncing, const char *ours)
{
    const struct remote *remote = &syncing->remote;
    struct strings bases;
    struct error *err;

    if (syncing->request->join || !syncing->theirs || !ours ||
        remote_is_within(remote, ours, syncing->theirs))
        return NULL;

    bool kept_here = remote_is_within(remote, syncing->shared, ours);

    if (kept_here != remote_is_within(remote, syncing->shared, syncing->theirs))
        return error_new(
            ERROR_SYSTEM,
            "the history %s %s has been rewritten since the last sync, and syncing would "
            "bring back what was taken out; %s, or use --join",
            kept_here ? "on" : "that was shared with", remote->name,
            kept_here ? "clone it afresh" : "push it with 'git push --force'");
    if ((err = merging_find_bases(&bases, remote->arena, remote->repository, ours,
                                  syncing->theirs)) ||
        bases.count)
        return err;
    return error_new(ERROR_SYSTEM,
                     "this vault and %s have no history in common; check 'git remote -v', and use "
                     "--join to make one vault of the two",
                     remote->name);
}

/* Where the vault is only a part of its repository, the rest is the user's to publish. */
static struct error *check_outgoing(const struct sync_syncing *syncing, const char *ours)
{
    const struct vault *vault = syncing->vault;
    struct strings paths;

    if (!ours || (!*vault_prefix(vault) && !vault->settings.include.count))
        return NULL;

    struct error *err = remote_list_changed(&paths, &syncing->remote, ours, syncing->theirs);

    ARRAY_EACH (path, &paths) {
        const char *own = path_within(*path, vault_prefix(vault));

        if (!own || (vault->settings.include.count && !vault_owns(vault, own)))
            return error_new(ERROR_INPUT,
                             "commits that %s lacks change %s, which is not the vault's; push them "
                             "yourself with git, and sync again",
                             syncing->remote.name, *path);
    }
    return err;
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

static const char *merge_message(const struct sync_syncing *syncing, const struct strings *remarks)
{
    struct buffer message = buffer_new(syncing->arena);

    buffer_printf(&message, "Sync with %s/%s\n\n", syncing->remote.name, syncing->remote.branch);
    ARRAY_EACH (remark, remarks)
        buffer_printf(&message, "- %s\n",
                      text_one_line(syncing->arena, secret_mask_text(syncing->arena, *remark),
                                    REMARK_LENGTH));
    buffer_printf(&message, "%s" TRAILER_CHANGE CHANGE_SYNC "\n", remarks->count ? "\n" : "");
    return message.data;
}

static struct error *make_merge(git_oid *out, struct merging *merging,
                                const struct sync_syncing *syncing, const char *ours)
{
    git_oid tree;
    struct error *err = merging_make_tree(&tree, merging, ours, syncing->theirs);

    if (err || merging->clashes.count)
        return err ? err : clash_error(&merging->clashes, syncing->arena);
    return merging_make_commit(out, merging, &tree, (const char *[]){ours, syncing->theirs},
                               merge_message(syncing, &merging->remarks), !syncing->dry_run);
}

static struct error *note_arrivals(struct sync_syncing *syncing, const struct merging *merging,
                                   const char *ours, const char *tip)
{
    struct arena *arena = syncing->arena;
    struct stored_changes changes = {0};
    git_tree *before, *after;
    struct error *err;

    ARRAY_EACH (remark, &merging->remarks)
        ARRAY_PUSH(arena, &syncing->result->remarks, arena_strdup(arena, *remark));
    ARRAY_EACH (alias, &merging->aliases)
        ARRAY_PUSH(
            arena, &syncing->aliases,
            (struct alias){arena_strdup(arena, alias->kept), arena_strdup(arena, alias->lost)});
    if (!(err = tree_of(&before, syncing, ours)) && !(err = tree_of(&after, syncing, tip)))
        err = stored_compare(&changes, arena, syncing->remote.repository, before, after);
    ARRAY_EACH (change, &changes) {
        const char *path = path_within(change->path, vault_prefix(syncing->vault));

        if (path && vault_is_note(syncing->vault, path))
            ARRAY_PUSH(arena, &syncing->result->changed, path);
    }
    strings_sort_unique(&syncing->result->changed);
    return err;
}

static struct error *note_touched(struct sync_syncing *syncing, const char *ours)
{
    struct strings paths;
    struct error *err = remote_list_changed(&paths, &syncing->remote, syncing->theirs, ours);

    strings_sort_unique(&paths);
    ARRAY_EACH (path, &paths) {
        const char *own = path_within(*path, vault_prefix(syncing->vault));

        if (own && vault_is_note(syncing->vault, own))
            ARRAY_PUSH(syncing->arena, &syncing->touched, own);
    }
    return err;
}

static struct error *bring_in_locked(struct txn_result *written, struct sync_syncing *syncing,
                                     struct txn *txn, struct arena *scratch)
{
    struct merging merging = {scratch, syncing->vault, txn_repository(txn),
                              .keep = syncing->request->keep};
    const char *ours;
    size_t behind, ahead;
    git_oid tip;
    struct error *err;

    if ((err = read_head(&ours, syncing)) ||
        (err = remote_count(&behind, &syncing->remote, syncing->theirs, ours)) || !behind ||
        (err = remote_count(&ahead, &syncing->remote, ours, syncing->theirs)))
        return err;
    if (!ahead)
        git_oid_fromstr(&tip, syncing->theirs);
    else if ((err = make_merge(&tip, &merging, syncing, ours)))
        return err;

    const char *id = repository_format_id(scratch, &tip);

    if ((err = check_settings(syncing, id, "the merged settings", true)) ||
        ((ahead || behind > 1) && (err = note_touched(syncing, ours))) ||
        (err = txn_advance(written, txn, &tip)))
        return err;
    syncing->result->pulled += behind;
    syncing->result->merged |= ahead > 0;
    return note_arrivals(syncing, &merging, ours, id);
}

/* The lock is held for this alone, and never over the network. */
static struct error *bring_in(bool *raced, struct sync_syncing *syncing)
{
    struct arena *scratch = arena_new();
    struct txn_result written = {0};
    struct txn *txn;
    struct error *err = txn_begin(&txn, syncing->arena, syncing->vault, syncing->dry_run);

    if (!err)
        err = bring_in_locked(&written, syncing, txn, scratch);
    arena_free(scratch);
    txn_end(txn);
    *raced = written.raced;
    syncing->receipt->diff = written.diff;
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

static struct error *commit_hand_edits(const struct sync_syncing *syncing)
{
    struct commit_request request = {.allows_secrets = syncing->request->allows_secrets};
    struct receipt receipt;
    struct error *err = change_commit(&receipt, syncing->arena, syncing->vault, &request, false);

    syncing->result->held_back = request.held_back;
    return err;
}

/* Words that both sides wrote, on different days, must get the same age in every clone. */
static struct error *date_claims(struct sync_syncing *syncing)
{
    index_doubt_ages(syncing->vault->index, &syncing->touched);
    syncing->touched.count = 0;
    return history_date_claims(syncing->vault);
}

/* What follows from the two sides' changes together is a change of its own. If a crash comes
 * first, the next sync makes it. */
static struct error *reconcile(struct sync_syncing *syncing)
{
    struct receipt receipt;
    struct error *err;

    if ((err = read_settings_again(syncing->vault)) || (err = index_fresh(syncing->vault)) ||
        (err = date_claims(syncing)) ||
        (err = change_purge_again(&receipt, syncing->arena, syncing->vault)))
        return err;
    err = change_reconcile(&receipt, &syncing->result->rivalries, syncing->arena, syncing->vault,
                           &syncing->aliases);
    syncing->aliases = (struct aliases){0};
    return err;
}

/* An editor may save a note between the commit of hand edits and the merge. */
static struct error *catch_up(struct sync_syncing *syncing)
{
    for (int attempt = 1;; attempt++) {
        const char *ours;
        bool raced = false;
        struct error *err = syncing->dry_run ? NULL : commit_hand_edits(syncing);

        if (err || (err = read_head(&ours, syncing)) || !syncing->theirs ||
            remote_is_within(&syncing->remote, syncing->theirs, ours))
            return err;
        if (!(err = bring_in(&raced, syncing)))
            return syncing->dry_run ? NULL : reconcile(syncing);
        if (raced && syncing->result->held_back.count)
            return error_context(
                err,
                "%s seems to hold a secret, and so stays uncommitted ('doxa commit' names the line)",
                syncing->result->held_back.items[0]);
        if (!raced || syncing->dry_run || attempt == MOST_ROUNDS / 2)
            return err;
        error_free(err);
    }
}

static struct error *fetch_and_check(struct sync_syncing *syncing)
{
    const struct remote *remote = &syncing->remote;
    const char *ours;
    struct error *err;

    if ((err = remote_fetch(&syncing->theirs, remote)) || (err = read_head(&ours, syncing)) ||
        text_equal(ours, syncing->theirs))
        return err;
    if (syncing->theirs && !remote_is_within(remote, syncing->theirs, ours) &&
        ((err = check_settings(syncing, syncing->theirs, remote->name, false)) ||
         (err = remote_verify(remote, syncing->theirs))))
        return err;
    return (err = check_histories(syncing, ours)) ? err : check_outgoing(syncing, ours);
}

/* The commit that is checked is the one that is pushed, whatever is committed meanwhile. */
static struct error *send(bool *overtaken, struct sync_syncing *syncing)
{
    const struct remote *remote = &syncing->remote;
    const char *ours;
    size_t ahead;
    struct error *err;

    if ((err = read_head(&ours, syncing)) ||
        (err = remote_count(&ahead, remote, ours, syncing->theirs)))
        return err;
    if (syncing->dry_run) {
        syncing->result->pushed = ahead + syncing->result->merged;
        return ahead ? remote_refuse_secrets(remote, ours, syncing->theirs) : NULL;
    }
    if (syncing->theirs && (err = remote_note_shared(remote, syncing->shared = syncing->theirs)))
        return err;
    if (!ahead || (err = check_outgoing(syncing, ours)) ||
        (err = remote_push(overtaken, remote, ours, syncing->theirs)))
        return err;
    syncing->result->pushed = ahead;
    return remote_note_shared(remote, ours);
}

/* Clones that collided must not come back together. */
static void pause_before(int round)
{
    const int64_t seeds[] = {clock_elapsed_ms(), getpid()};

    clock_sleep_ms((int64_t)(hash_quick((struct span){(const char *)seeds, sizeof seeds}, 0) %
                             (uint64_t)(round * round * PAUSE_MS / 4)));
}

static struct error *exchange(struct sync_syncing *syncing)
{
    for (int round = 1;; round++) {
        bool overtaken = false;
        struct error *err;

        if ((err = fetch_and_check(syncing)) || (err = catch_up(syncing)))
            return err;
        if (!(err = send(&overtaken, syncing)) || !overtaken || round == MOST_ROUNDS)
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
static struct error *wait_for_twin(struct arena *arena, const struct vault *vault)
{
    /* Refuses, before anything is fetched, to run from the hook of a write that is under way. */
    if (write_lock_awaits_us(vault, WRITE_LOCK))
        return error_new(ERROR_SYSTEM, CALLED_BY_HOOK);
    return write_lock_take(arena, vault, "sync.lock", TWIN_WAIT_MS);
}

static struct error *run_sync(struct sync_syncing *syncing)
{
    struct remote *remote = &syncing->remote;
    const char *before, *after;
    struct error *err;

    if ((err = open_remote(remote, syncing->request->remote)) ||
        (err = wait_for_twin(remote->arena, syncing->vault)) ||
        (err = read_head(&before, syncing)) ||
        (err = remote_last_shared(&syncing->shared, remote, before)))
        return err;
    syncing->result->remote = arena_strdup(syncing->arena, remote->name);
    syncing->result->branch = arena_strdup(syncing->arena, remote->branch);
    /* First, since a clash may send the user to `git pull`. */
    if (!syncing->dry_run)
        driver_offer(remote->arena, syncing->vault, remote->repository);
    /* A pull by hand, or a sync that died, may have brought a purge. */
    if (!syncing->dry_run &&
        (err = change_purge_again(&(struct receipt){0}, syncing->arena, syncing->vault)))
        return err;
    if ((err = exchange(syncing)) || syncing->dry_run || (err = read_head(&after, syncing)))
        return err;
    syncing->receipt->changed = !text_equal(before, after);
    syncing->receipt->commit = syncing->receipt->changed ? after : NULL;
    return remote_keep_as_upstream(remote);
}

struct error *change_sync(struct receipt *out, struct sync_result *result, struct arena *arena,
                          struct vault *vault, const struct sync_request *request, bool dry_run)
{
    struct sync_syncing syncing = {arena,
                                   vault,
                                   request,
                                   result,
                                   out,
                                   dry_run,
                                   .remote = {arena_new(), vault, .timeout_ms = request->timeout_ms,
                                              .may_ask = request->may_ask,
                                              .allows_secrets = request->allows_secrets}};

    *out = (struct receipt){0};
    *result = (struct sync_result){0};

    struct error *err = run_sync(&syncing);

    if (!dry_run && result->remote)
        job_end(vault, JOB_SYNC, err);
    arena_free(syncing.remote.arena);
    return err;
}
