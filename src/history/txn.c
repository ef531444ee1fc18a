#include "history/txn.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "history/advance.h"
#include "history/commit.h"
#include "history/diff.h"
#include "history/recovery.h"
#include "index/index.h"

#include <stdatomic.h>
#include <string.h>

enum { LOCK_WAIT_MS = 120000 };

struct txn {
    struct arena *arena; /* the caller's */
    struct vault *vault;
    struct commit_plan plan; /* its arena holds the lock and the repository */
    struct {
        ARRAY_OF(struct file_write *);
    } writes;
    struct map by_path;
    struct strings adopted;
    bool dry_run;
};

static const char *in_work_tree(const struct txn *txn, const char *path)
{
    return path_join(txn->plan.arena, path_within(txn->vault->folder, txn->vault->work_tree), path);
}

static struct error *take_lock(struct arena *arena, const struct vault *vault, int64_t wait_ms)
{
    struct error *err = folder_make(vault_state_path(arena, vault, ""));

    return err ? err : file_lock(arena, vault_state_path(arena, vault, "lock"), wait_ms);
}

static struct error *refuse_if_busy(git_repository *repository)
{
    int state = git_repository_state(repository);
    const char *work = "rebase";

    if (state == GIT_REPOSITORY_STATE_NONE)
        return NULL;
    if (state == GIT_REPOSITORY_STATE_MERGE || state == GIT_REPOSITORY_STATE_BISECT)
        work = state == GIT_REPOSITORY_STATE_MERGE ? "merge" : "bisect";
    else if (state < GIT_REPOSITORY_STATE_BISECT)
        work = "revert or cherry-pick";
    return error_new(ERROR_SYSTEM, "a git %s is under way in %s; finish or abort it first", work,
                     git_repository_workdir(repository));
}

static struct error *open_repository(struct txn *txn)
{
    struct commit_plan *plan = &txn->plan;
    struct error *err = repository_open(&plan->repository, plan->arena, txn->vault->work_tree);

    if (err || txn->dry_run || (err = recovery_settle(txn->vault, plan->repository)) ||
        (err = refuse_if_busy(plan->repository)))
        return err;
    return txn->vault->settings.commits
               ? staging_open(&plan->staging, plan->arena, txn->vault, plan->repository)
               : NULL;
}

/* Git's index and ours each take a while to read, and the two share nothing. */
struct opening {
    struct txn *txn;
    atomic_int next;
    struct error *of_git, *of_index;
};

static void open_both(void *context)
{
    struct opening *opening = context;

    for (int job; (job = opening->next++) < 2;) {
        if (job == 0)
            opening->of_git = open_repository(opening->txn);
        else
            opening->of_index = index_fresh(opening->txn->vault);
    }
}

struct error *txn_begin(struct txn **out, struct arena *arena, struct vault *vault, bool dry_run)
{
    struct txn *txn = *out = arena_alloc(arena, sizeof *txn);
    struct opening opening = {.txn = txn};
    struct error *err;

    *txn = (struct txn){arena, vault, {.arena = arena_new(), .vault = vault}, .dry_run = dry_run};
    if (!vault->work_tree)
        return error_new(ERROR_SYSTEM, "%s is not in a git repository; run 'doxa init' there",
                         vault->folder);
    if (!dry_run && (err = take_lock(txn->plan.arena, vault, LOCK_WAIT_MS)))
        return err;
    /* Settling a crash changes files, so then the index must come second. */
    parallel_run(open_both, &opening, vault_is_unsettled(arena, vault) ? 1 : 2);
    return error_first(opening.of_git, opening.of_index);
}

git_repository *txn_repository(const struct txn *txn)
{
    return txn->plan.repository;
}

bool txn_ignores(const struct txn *txn, const char *path)
{
    git_index *index = NULL;
    int ignored = 0;

    path = in_work_tree(txn, path);
    if (git_ignore_path_is_ignored(&ignored, txn->plan.repository, path) == 0 && ignored &&
        git_repository_index(&index, txn->plan.repository) == 0)
        ignored = !git_index_get_bypath(index, path, 0);
    git_index_free(index);
    return ignored;
}

/* A link in a cloned vault must not lead a write out of it. */
static bool passes_through_link(const struct txn *txn, const char *path)
{
    struct arena *arena = txn->plan.arena;
    const char *existing = vault_path(arena, txn->vault, path);

    while (!file_exists(existing))
        existing = path_parent(arena, existing);
    return !text_equal(path_real(arena, existing), existing);
}

struct error *txn_write(struct txn *txn, const char *path, struct span before, struct span after)
{
    struct arena *arena = txn->plan.arena;
    struct file_write *write = map_get(&txn->by_path, path);

    if (!write) {
        if (passes_through_link(txn, path))
            return error_new(
                ERROR_INPUT,
                "%s is reached through a symbolic link, which doxa does not write through", path);
        if (txn->vault->settings.commits && txn_ignores(txn, path))
            return error_new(
                ERROR_INPUT,
                "git ignores %s, so a change to it could not be recorded; see .gitignore", path);
        write = arena_alloc(arena, sizeof *write);
        *write = (struct file_write){.path = in_work_tree(txn, path), .before = before};
        path = arena_strdup(arena, path);
        ARRAY_PUSH(arena, &txn->writes, write);
        map_put(&txn->by_path, arena, path, write);
        map_put(&txn->vault->pending, arena, path, &write->after);
    }
    write->after = after;
    return NULL;
}

void txn_adopt(struct txn *txn, const char *path)
{
    ARRAY_PUSH(txn->plan.arena, &txn->adopted, arena_strdup(txn->plan.arena, path));
}

static void list_files(struct txn *txn)
{
    struct commit_plan *plan = &txn->plan;

    ARRAY_EACH (write, &txn->writes)
        if (!span_equal((*write)->before, (*write)->after))
            ARRAY_PUSH(plan->arena, &plan->journal, **write);
    strings_sort_unique(&txn->adopted);
    for (size_t i = 0; txn->vault->settings.commits && i < txn->adopted.count; i++) {
        const struct file_write *write = map_get(&txn->by_path, txn->adopted.items[i]);

        if (!write || span_equal(write->before, write->after))
            ARRAY_PUSH(plan->arena, &plan->adopted, in_work_tree(txn, txn->adopted.items[i]));
    }
}

static struct error *describe(struct txn_result *out, const struct txn *txn)
{
    struct buffer diff = buffer_new(txn->arena);
    struct error *err = NULL;

    for (size_t i = 0; !err && i < txn->plan.journal.count; i++) {
        const struct file_write *write = &txn->plan.journal.items[i];

        err = diff_format(&diff, write->path, write->before, write->after);
    }
    out->diff = diff.data;
    return err;
}

static struct error *write_files(struct txn_result *out, struct commit_plan *plan)
{
    struct error *err;

    plan->journal.head =
        plan->head ? repository_format_id(plan->arena, git_commit_id(plan->head)) : "";
    plan->journal.adopted = plan->journal.through_program ? (struct strings){0} : plan->adopted;
    if ((err = journal_save(plan->arena, plan->vault, &plan->journal)))
        return err;
    return journal_apply(&out->raced, plan->arena, plan->vault, &plan->journal);
}

static struct error *write_and_commit(struct txn_result *out, struct commit_plan *plan)
{
    struct error *err = repository_head(&plan->head, plan->arena, plan->repository);
    const char *message = plan->journal.count ? plan->message : plan->hand_message;

    plan->journal.subject = arena_strndup(plan->arena, message, strcspn(message, "\n"));
    if (err)
        return err;
    if (program_is_needed(plan)) {
        staging_unlock(&plan->staging);
        plan->journal.through_program = true;
        if (!(err = program_commit_hand_edits(plan)) && !(err = write_files(out, plan)))
            err = program_commit_writes(plan);
        return err;
    }
    if ((err = commit_prepare(plan)))
        return err;
    if ((err = write_files(out, plan)) || (err = commit_publish(plan)))
        return err;
    return staging_save(&plan->staging);
}

/* After a failure the files go back, unless the commit was made: then the change stands. */
static struct error *clean_up(struct txn *txn, struct error *failure)
{
    struct commit_plan *plan = &txn->plan;
    git_commit *head = NULL;

    staging_unlock(&plan->staging);

    struct error *unsettled = recovery_settle(txn->vault, plan->repository);
    bool stands = plan->made && (plan->journal.tip || !plan->journal.through_program) &&
                  !error_failed(repository_head(&head, plan->arena, plan->repository)) && head &&
                  git_oid_equal(git_commit_id(head), &plan->tip);

    if (!stands)
        return error_first(failure, unsettled);
    error_free(failure);
    if (unsettled)
        vault_warn(txn->vault,
                   "the change is committed, and the next command will update git's index: %s",
                   error_take(plan->arena, unsettled));
    return NULL;
}

struct error *txn_commit(struct txn_result *out, struct txn *txn, const char *message,
                         const char *hand_subject)
{
    struct commit_plan *plan = &txn->plan;
    bool commits = txn->vault->settings.commits;
    struct error *err;

    list_files(txn);
    *out = (struct txn_result){.changed = plan->journal.count || plan->adopted.count};
    if (txn->dry_run)
        return describe(out, txn);
    if (!out->changed)
        return NULL;
    plan->message = message;
    plan->hand_message = arena_printf(plan->arena, "%s\n\n" TRAILER_CHANGE CHANGE_HAND_EDITS "\n",
                                      text_or(hand_subject, "Record hand edits"));
    plan->journal.subject = "";
    if ((err = commits ? write_and_commit(out, plan) : write_files(out, plan)) ||
        (err = journal_remove(plan->arena, txn->vault, !commits)))
        err = clean_up(txn, err);
    if (!err && plan->made)
        out->commit = repository_format_id(txn->arena, &plan->tip);
    out->changed = !commits || plan->made;
    return err;
}

static struct error *write_and_advance(struct txn_result *out, struct commit_plan *plan)
{
    struct error *err;

    plan->journal.subject = "sync";
    plan->journal.tip = repository_format_id(plan->arena, &plan->tip);
    plan->journal.through_program = !plan->staging.index;
    plan->made = true;
    if ((err = write_files(out, plan)) || (err = commit_publish(plan)))
        return err;
    if (plan->staging.index)
        return staging_save(&plan->staging);
    staging_unlock(&plan->staging);
    return program_restage(plan);
}

struct error *txn_advance(struct txn_result *out, struct txn *txn, const git_oid *tip)
{
    struct commit_plan *plan = &txn->plan;
    struct error *err;

    *out = (struct txn_result){.changed = true};
    plan->tip = *tip;
    if ((err = repository_head(&plan->head, plan->arena, plan->repository)) ||
        (err = advance_plan(&out->raced, plan)))
        return err;
    if (txn->dry_run)
        return describe(out, txn);
    if ((err = write_and_advance(out, plan)) ||
        (err = journal_remove(plan->arena, txn->vault, false)))
        err = clean_up(txn, err);
    if (err)
        return err;
    advance_prune(plan);
    out->commit = repository_format_id(txn->arena, tip);
    return NULL;
}

void txn_end(struct txn *txn)
{
    if (!txn || !txn->plan.arena)
        return;
    txn->vault->pending = (struct map){0};
    staging_unlock(&txn->plan.staging);
    arena_free(txn->plan.arena);
    txn->plan.arena = NULL;
}

struct error *txn_recover(struct vault *vault)
{
    struct arena *scratch = arena_new();
    git_repository *repository;
    struct error *err = NULL;

    if (vault_is_unsettled(scratch, vault) && !error_failed(take_lock(scratch, vault, 0)) &&
        !(err = repository_open(&repository, scratch, vault->work_tree)))
        err = recovery_settle(vault, repository);
    arena_free(scratch);
    return err;
}
