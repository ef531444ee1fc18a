#include "history/obstacles.h"

#include "base/environment.h"
#include "base/path.h"
#include "history/git_command.h"

struct error *obstacle_in_progress(git_repository *repository)
{
    int state = git_repository_state(repository);
    const char *work = "rebase";
    git_oid id;

    /* In a reftable these two are no files, which is all that libgit2 looks for. */
    if (state == GIT_REPOSITORY_STATE_NONE &&
        (git_reference_name_to_id(&id, repository, "CHERRY_PICK_HEAD") == 0 ||
         git_reference_name_to_id(&id, repository, "REVERT_HEAD") == 0))
        state = GIT_REPOSITORY_STATE_REVERT;
    if (state == GIT_REPOSITORY_STATE_NONE)
        return NULL;
    if (state == GIT_REPOSITORY_STATE_MERGE || state == GIT_REPOSITORY_STATE_BISECT)
        work = state == GIT_REPOSITORY_STATE_MERGE ? "merge" : "bisect";
    else if (state < GIT_REPOSITORY_STATE_BISECT)
        work = "revert or cherry-pick";
    return error_new(ERROR_SYSTEM, "a git %s is under way in %s; finish or abort it first", work,
                     git_repository_workdir(repository));
}

/* A file that is left out would pass for one that was deleted, and a ledger would be begun anew. */
struct error *obstacle_sparse_checkout(const struct commit_plan *plan)
{
    const struct vault *vault = plan->vault;
    struct map index = {0};
    struct error *err = repository_is_sparse(plan->arena, plan->repository)
                            ? gitcli_list_staged(&index, plan->arena, plan->repository)
                            : NULL;

    for (size_t i = 0; !err && i < index.capacity; i++) {
        const struct staged_file *file = index.slots[i].value;
        const char *path =
            file && file->left_out
                ? path_within(path_join(plan->arena, vault->work_tree, file->path), vault->folder)
                : NULL;

        if (path && vault_owns(vault, path))
            err = error_new(ERROR_SYSTEM,
                            "a sparse checkout leaves out part of the vault, such as %s; bring it "
                            "in with 'git sparse-checkout add'",
                            path);
    }
    return err;
}

static bool has_conflict(const struct commit_plan *plan, const char *path)
{
    if (plan->staging.index)
        return staging_has_conflict(&plan->staging, path);

    const struct staged_file *file = map_get(&plan->staged, path);

    return file && file->in_conflict;
}

/* A `git stash pop` that clashes leaves no other sign. Committing would mark it as resolved. */
struct error *obstacle_conflicts(const struct commit_plan *plan)
{
    struct strings paths = journal_paths(plan->arena, &plan->journal);

    ARRAY_EACH (path, &paths)
        if (has_conflict(plan, *path))
            return error_new(ERROR_SYSTEM,
                             "%s has a conflict in git; resolve it, then 'git add' it", *path);
    return NULL;
}

/* `git commit` names its index to its hooks. Until the commit is made, that differs from HEAD. */
static bool is_in_hook_before_commit(const struct commit_plan *plan)
{
    const char *index = environment_get("GIT_INDEX_FILE");
    struct arena *arena = plan->arena;
    struct span unused;

    if (!index || !path_within(path_resolve(arena, path_join(arena, plan->vault->work_tree, index)),
                               plan->vault->git_folder))
        return false;
    return text_ends_with(index, ".lock") ||
           error_failed(
               gitcli_ask(&unused, arena, plan->repository,
                          process_arguments(arena, "git", "diff", "--cached", "--quiet", NULL)));
}

const char *obstacle_to_committing(const struct commit_plan *plan)
{
    /* Git does not overwrite an uncommitted change, but it leaves such a commit behind unasked. */
    if (!repository_branch(plan->arena, plan->repository))
        return "HEAD is detached, and the next checkout would leave a commit behind; use 'git "
               "switch', then 'doxa commit'";
    if (is_in_hook_before_commit(plan))
        return "git is making a commit of its own; run 'doxa commit' afterwards";
    return NULL;
}
