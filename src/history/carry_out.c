#include "history/carry_out.h"

#include "base/file.h"
#include "base/parallel.h"
#include "history/recovery.h"
#include "history/swap.h"

#include <string.h>

#define NOT_DURABLE "the change stands, but may not be safe on disk"

void carry_out_unlock_git(struct commit_plan *plan)
{
    git_marker_end(&plan->git_marker, true);
    staging_unlock(&plan->staging);
}

static struct error *save_journal(struct commit_plan *plan)
{
    plan->journal.head =
        plan->head ? repository_format_id(plan->arena, git_commit_id(plan->head)) : NULL;
    plan->journal.tip = plan->made ? repository_format_id(plan->arena, &plan->tip) : NULL;
    return journal_save(plan->arena, plan->vault, &plan->journal);
}

static struct error *write_files(bool *raced, struct commit_plan *plan)
{
    struct error *err = save_journal(plan);

    if (err || (err = swap_all(raced, plan->vault, &plan->journal)))
        return err;
    return swap_sync(plan->vault, &plan->journal);
}

/* The files' names and the draft of git's index go to the disk at the same time. */
struct last_syncs {
    const struct commit_plan *plan;
    struct error *of_folders, *of_index;
};

static void sync_folders(void *context)
{
    struct last_syncs *syncs = context;

    syncs->of_folders = swap_sync(syncs->plan->vault, &syncs->plan->journal);
}

static void sync_index(void *context)
{
    struct last_syncs *syncs = context;

    syncs->of_index = file_sync(syncs->plan->staging.draft);
}

/* For commits that are already stored, and an index that doxa can write. */
static struct error *write_and_publish(bool *raced, struct commit_plan *plan)
{
    struct last_syncs syncs = {.plan = plan};
    struct error *err;

    if ((err = save_journal(plan)) || (err = swap_all(raced, plan->vault, &plan->journal)))
        return err;
    commit_note_statuses(plan);
    if ((err = staging_write_draft(&plan->staging)))
        return err;
    parallel_both((struct side_job){sync_folders, &syncs}, (struct side_job){sync_index, &syncs});
    err = error_first(syncs.of_folders, syncs.of_index);
    if (!err && plan->made)
        err = commit_move_branch(plan);
    return err ? err : staging_publish(&plan->staging);
}

static struct error *write_with_program(bool *raced, struct commit_plan *plan)
{
    struct error *err;

    carry_out_unlock_git(plan);
    plan->journal.through_program = true;
    if (!plan->journal.count)
        plan->journal.subject = NULL;
    if ((err = save_journal(plan)) || (err = gitcli_commit_hand_edits(plan)) ||
        (err = swap_all(raced, plan->vault, &plan->journal)) ||
        (err = swap_sync(plan->vault, &plan->journal)))
        return err;
    return gitcli_commit_writes(plan);
}

static struct error *write_and_commit(bool *raced, struct commit_plan *plan)
{
    const char *message = plan->journal.count ? plan->message : plan->hand_message;

    plan->journal.subject = arena_strndup(plan->arena, message, strcspn(message, "\n"));
    if (gitcli_is_needed(plan))
        return write_with_program(raced, plan);

    struct error *err = commit_prepare(plan);

    return err ? err : write_and_publish(raced, plan);
}

static struct error *write_and_advance(bool *raced, struct commit_plan *plan)
{
    struct error *err;

    plan->journal.subject = "sync";
    plan->journal.through_program = !plan->staging.index;
    plan->made = true;
    if (plan->staging.index)
        return write_and_publish(raced, plan);
    if ((err = write_files(raced, plan)) || (err = commit_move_branch(plan)))
        return err;
    carry_out_unlock_git(plan);

    struct strings paths = journal_paths(plan->arena, &plan->journal);

    return gitcli_restage(plan, &paths);
}

static struct error *take_as_committed(struct commit_plan *plan, struct error *unsettled)
{
    if (unsettled)
        vault_warn(plan->vault,
                   "the change is committed, and the next command will update git's index: %s",
                   error_take(plan->arena, unsettled));

    struct error *err = repository_head(&plan->head, plan->arena, plan->repository);

    if ((plan->made = !err && plan->head) && !plan->journal.tip)
        plan->tip = *git_commit_id(plan->head);
    return err;
}

/* After a failure the files go back, unless the commit was made: then the change stands. */
static struct error *clean_up(bool *raced, struct commit_plan *plan, struct error *failure)
{
    enum recovered recovered;

    carry_out_unlock_git(plan);

    struct error *unsettled = recovery_settle(&recovered, plan->vault, plan->repository);

    *raced &= recovered == RECOVERED_OLD;
    if (recovered == RECOVERED_COMMITTED) {
        error_free(failure);
        return take_as_committed(plan, unsettled);
    }
    failure = error_first(failure, unsettled);
    failure->kind = ERROR_SYSTEM;
    if (recovered == RECOVERED_FILES)
        return error_context(failure,
                             "the change stands, since a file was edited on top of it, but "
                             "is left for 'doxa commit'");
    return recovered == RECOVERED_UNSURE ? error_context(failure, NOT_DURABLE) : failure;
}

/* Without a commit, the journal's removal is what makes the change stand. */
static struct error *conclude(bool *raced, struct commit_plan *plan, struct error *failure)
{
    struct arena *arena = plan->arena;

    if (failure)
        return clean_up(raced, plan, failure);
    failure = journal_remove(arena, plan->vault, !plan->made);
    return failure && file_exists(journal_path(arena, plan->vault))
               ? clean_up(raced, plan, failure)
               : error_context(failure, NOT_DURABLE);
}

struct error *carry_out_writes(bool *raced, struct commit_plan *plan)
{
    return conclude(raced, plan, write_files(raced, plan));
}

struct error *carry_out_commit(bool *raced, struct commit_plan *plan)
{
    return conclude(raced, plan, write_and_commit(raced, plan));
}

struct error *carry_out_advance(bool *raced, struct commit_plan *plan)
{
    return conclude(raced, plan, write_and_advance(raced, plan));
}
