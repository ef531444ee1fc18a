#include "history/recovery.h"

#include "base/file.h"
#include "history/durable.h"
#include "history/git_command.h"
#include "history/stored.h"
#include "history/swap.h"

#include <string.h>

enum { MOST_COMMITS_SINCE = 1000 };

struct recovery {
    struct commit_plan plan;
    git_commit *base; /* what the write started from; NULL if there was nothing, or it is gone */
    git_tree *base_tree, *head_tree;
    struct {
        ARRAY_OF(git_commit *);
    } since;           /* from HEAD back along first parents, without the base */
    bool reaches_base; /* and so has not been rebased since */
};

static struct error *read_history(struct recovery *recovery)
{
    struct commit_plan *plan = &recovery->plan;
    struct error *err;

    if (plan->journal.head)
        error_free(
            repository_resolve(&recovery->base, plan->arena, plan->repository, plan->journal.head));
    if ((err = repository_head(&plan->head, plan->arena, plan->repository)) ||
        (err = repository_tree(&recovery->head_tree, plan->arena, plan->head)) ||
        (err = repository_tree(&recovery->base_tree, plan->arena, recovery->base)))
        return err;
    recovery->since.count = 0;
    for (git_commit *commit = plan->head; recovery->since.count < MOST_COMMITS_SINCE;
         commit = repository_parent(plan->arena, commit)) {
        recovery->reaches_base =
            text_equal(commit ? repository_format_id(plan->arena, git_commit_id(commit)) : NULL,
                       plan->journal.head);
        if (!commit || recovery->reaches_base)
            break;
        ARRAY_PUSH(plan->arena, &recovery->since, commit);
    }
    return NULL;
}

static bool was_committed(const struct recovery *recovery)
{
    const struct commit_plan *plan = &recovery->plan;
    const char *subject = plan->journal.subject;
    git_oid tip;

    if (plan->journal.tip)
        return plan->head && git_oid_fromstr(&tip, plan->journal.tip) == 0 &&
               (git_oid_equal(git_commit_id(plan->head), &tip) ||
                git_graph_descendant_of(plan->repository, git_commit_id(plan->head), &tip) == 1);
    for (size_t i = 0; subject && recovery->reaches_base && i < recovery->since.count; i++) {
        const char *message = git_commit_message(recovery->since.items[i]);

        if (text_starts_with(message, subject) && message[strlen(subject)] == '\n')
            return true;
    }
    return false;
}

/* By the user, or by git under a subject that a hook rewrote. */
static bool reached_head(const struct recovery *recovery, const struct file_write *write)
{
    const struct commit_plan *plan = &recovery->plan;
    struct stored_file now = stored_find(recovery->head_tree, write->path);
    struct span bytes;

    return !stored_equal(now, stored_find(recovery->base_tree, write->path)) &&
           !error_failed(stored_read(&bytes, plan->arena, plan->repository, write->path, now)) &&
           span_equal(bytes, write->after);
}

/* An edited note is never touched. Taking the rest back would leave it, say, a replacement without
 * the tombstone. */
static bool was_built_upon(const struct recovery *recovery)
{
    const struct commit_plan *plan = &recovery->plan;

    ARRAY_EACH (write, &plan->journal)
        if (swap_was_built_upon(plan->arena, plan->vault, write) || reached_head(recovery, write))
            return true;
    return false;
}

static struct error *finish(enum recovered *out, struct recovery *recovery)
{
    struct commit_plan *plan = &recovery->plan;
    struct error *err = swap_settle(plan->arena, plan->vault, &plan->journal, SWAP_FORWARD);

    *out = RECOVERED_FILES;
    if (err || !plan->journal.tip || recovery->since.count || !recovery->reaches_base ||
        git_repository_state(plan->repository) != GIT_REPOSITORY_STATE_NONE ||
        git_oid_fromstr(&plan->tip, plan->journal.tip) < 0 ||
        error_failed(commit_move_branch(plan)))
        return err;
    *out = RECOVERED_UNSURE;
    return read_history(recovery);
}

/* A hook may have reformatted it, so that no commit has these very bytes. */
static bool is_what_we_wrote(const struct commit_plan *plan, const char *path,
                             struct stored_file staged)
{
    struct span bytes;

    ARRAY_EACH (write, &plan->journal)
        if (text_equal(write->path, path))
            return plan->journal.through_program &&
                   !error_failed(
                       stored_read(&bytes, plan->arena, plan->repository, path, staged)) &&
                   span_equal(bytes, write->after);
    return false;
}

/* Any other version in git's index is one that the user staged, and exists nowhere else. */
static bool is_out_of_date(const struct recovery *recovery, const char *path,
                           struct stored_file staged)
{
    git_oid placeholder;
    git_tree *tree;

    if (stored_equal(staged, stored_find(recovery->head_tree, path)))
        return false;
    if (stored_equal(staged, stored_find(recovery->base_tree, path)) ||
        (git_odb_hash(&placeholder, "", 0, GIT_OBJECT_BLOB) == 0 &&
         git_oid_equal(&staged.id, &placeholder)))
        return true;
    ARRAY_EACH (commit, &recovery->since)
        if (!error_failed(repository_tree(&tree, recovery->plan.arena, *commit)) &&
            stored_equal(staged, stored_find(tree, path)))
            return true;
    return was_committed(recovery) && is_what_we_wrote(&recovery->plan, path, staged);
}

static struct error *restage_by_program(const struct recovery *recovery)
{
    const struct commit_plan *plan = &recovery->plan;
    struct strings paths = journal_paths(plan->arena, &plan->journal), stale = {0};
    struct map index;
    struct error *err = gitcli_list_staged(&index, plan->arena, plan->repository);

    for (size_t i = 0; !err && i < paths.count; i++)
        if (is_out_of_date(recovery, paths.items[i], gitcli_staged_version(&index, paths.items[i])))
            ARRAY_PUSH(plan->arena, &stale, paths.items[i]);
    return err ? err : gitcli_restage(plan, &stale);
}

/* Stages the files of the interrupted commit. Without that, the user's next commit would revert
 * it. */
static struct error *restage(struct recovery *recovery)
{
    struct commit_plan *plan = &recovery->plan;
    struct strings paths = journal_paths(plan->arena, &plan->journal);
    struct error *err = plan->journal.through_program ? NULL
                                                      : staging_open(&plan->staging, plan->arena,
                                                                     plan->vault, plan->repository);

    if (!plan->staging.index) {
        staging_unlock(&plan->staging);
        return err ? err : restage_by_program(recovery);
    }
    for (size_t i = 0; !err && i < paths.count; i++) {
        const char *path = paths.items[i];

        if (!staging_has_conflict(&plan->staging, path) &&
            is_out_of_date(recovery, path, staging_version(&plan->staging, path)))
            err = staging_set(&plan->staging, path, stored_find(recovery->head_tree, path));
    }
    return err ? err : staging_save(&plan->staging);
}

static struct error *settle_files(enum recovered *out, struct recovery *recovery)
{
    const struct commit_plan *plan = &recovery->plan;

    if (was_committed(recovery)) {
        *out = RECOVERED_UNSURE;
        /* A sync's commit may have been pulled by hand, before all of its files were written. */
        return swap_clear_drafts(plan->arena, plan->vault, &plan->journal);
    }
    if (was_built_upon(recovery))
        return finish(out, recovery);

    struct error *err = swap_settle(plan->arena, plan->vault, &plan->journal, SWAP_BACK);

    *out = err ? RECOVERED_NOTHING : RECOVERED_OLD;
    return err;
}

static struct error *sync_since_journal(const struct commit_plan *plan)
{
    struct stat journal = {0};

    lstat(journal_path(plan->arena, plan->vault), &journal);
    return sync_repository(plan->repository, journal.st_mtim);
}

static struct error *settle(enum recovered *out, struct recovery *recovery)
{
    struct commit_plan *plan = &recovery->plan;
    struct error *err;

    if ((err = journal_load(&plan->journal, plan->arena, plan->vault)) ||
        (err = read_history(recovery)) || (err = settle_files(out, recovery)))
        return err;
    if (plan->journal.through_program || (plan->journal.tip && recovery->since.count)) {
        if ((err = sync_since_journal(plan)))
            return err;
        *out = *out == RECOVERED_UNSURE ? RECOVERED_COMMITTED : *out;
        if ((err = restage(recovery)))
            return err;
    }
    return journal_remove(plan->arena, plan->vault, true);
}

struct error *recovery_settle(enum recovered *out, struct vault *vault, git_repository *repository)
{
    struct arena *arena = arena_new();
    struct recovery recovery = {.plan = {.arena = arena, .vault = vault, .repository = repository}};

    *out = RECOVERED_NOTHING;
    staging_clear_own_lock(arena, vault);
    git_marker_sweep(repository);

    struct error *err = file_exists(journal_path(arena, vault)) ? settle(out, &recovery) : NULL;

    staging_unlock(&recovery.plan.staging);
    arena_free(arena);
    return error_context(err, "cannot settle an interrupted write");
}
