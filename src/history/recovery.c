#include "history/recovery.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"

#include <string.h>
#include <unistd.h>

enum { MOST_COMMITS_SINCE = 10000, REF_LOCK_MS = 500, LONGEST_WRITE_SECONDS = 600 };

static bool was_committed(const struct commit_plan *plan)
{
    const git_commit *commit = plan->head;
    size_t length = strlen(plan->journal.subject);
    bool found = false;
    git_oid tip;

    if (plan->journal.tip)
        return commit && git_oid_fromstr(&tip, plan->journal.tip) == 0 &&
               (git_oid_equal(git_commit_id(commit), &tip) ||
                git_graph_descendant_of(plan->repository, git_commit_id(commit), &tip) == 1);
    for (size_t seen = 0; commit && seen < MOST_COMMITS_SINCE;
         seen++, commit = repository_parent(plan->arena, commit)) {
        const char *message = git_commit_message(commit);

        if (text_equal(repository_format_id(plan->arena, git_commit_id(commit)),
                       plan->journal.head))
            break;
        found |= text_starts_with(message, plan->journal.subject) && message[length] == '\n';
    }
    return found;
}

/* Git holds a branch's lock for an instant. One that dates from our write and stays is ours. */
static void clear_ref_lock(const struct commit_plan *plan)
{
    const char *branch = repository_branch(plan->arena, plan->repository);
    const char *lock = branch ? arena_printf(plan->arena, "%srefs/heads/%s.lock",
                                             git_repository_commondir(plan->repository), branch)
                              : path_join(plan->arena, plan->vault->git_folder, "HEAD.lock");
    struct stat journal, first, later;

    if (lstat(lock, &first) < 0 ||
        lstat(vault_state_path(plan->arena, plan->vault, "journal"), &journal) < 0 ||
        first.st_mtime > journal.st_mtime + LONGEST_WRITE_SECONDS ||
        first.st_mtime < journal.st_mtime ||
        (first.st_mtime == journal.st_mtime && first.st_mtim.tv_nsec < journal.st_mtim.tv_nsec))
        return;
    clock_sleep_ms(REF_LOCK_MS);
    if (lstat(lock, &later) == 0 && later.st_ino == first.st_ino &&
        later.st_mtim.tv_nsec == first.st_mtim.tv_nsec)
        unlink(lock);
}

static struct error *settle(struct commit_plan *plan)
{
    struct error *err;

    if ((err = journal_load(&plan->journal, plan->arena, plan->vault)) ||
        (err = repository_head(&plan->head, plan->arena, plan->repository)))
        return err;

    bool committed = *plan->journal.subject && was_committed(plan);

    clear_ref_lock(plan);
    if (!committed && (err = journal_roll_back(plan->arena, plan->vault, &plan->journal)))
        return err;
    if (plan->journal.through_program)
        err = program_restage(plan);
    else if (committed &&
             !(err = staging_open(&plan->staging, plan->arena, plan->vault, plan->repository)) &&
             plan->staging.index)
        err = commit_restage(plan);
    return err ? err : journal_remove(plan->arena, plan->vault, true);
}

struct error *recovery_settle(const struct vault *vault, git_repository *repository)
{
    struct commit_plan plan = {.arena = arena_new(), .vault = vault, .repository = repository};

    staging_clear_own_lock(plan.arena, vault);

    struct error *err =
        file_exists(vault_state_path(plan.arena, vault, "journal")) ? settle(&plan) : NULL;

    staging_unlock(&plan.staging);
    arena_free(plan.arena);
    return error_context(err, "cannot settle an interrupted write");
}
