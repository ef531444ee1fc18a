#include "history/advance.h"

#include "base/file.h"
#include "base/path.h"
#include "history/git_command.h"
#include "history/stored.h"

#include <unistd.h>

#define BY_HAND "; bring this change in with 'git pull --no-rebase'"

/* A commit from elsewhere may name any path. */
static bool stays_in_work_tree(struct arena *arena, const char *path)
{
    struct strings parts = text_split(arena, path, '/');

    ARRAY_EACH (part, &parts)
        if (text_equal(*part, "..") || text_equal_nocase(*part, ".git"))
            return false;
    return *path != '/' && text_equal(path_normalize(arena, path), path);
}

static struct error *check_place(const struct commit_plan *plan, const struct stored_change *change)
{
    const char *target = path_join(plan->arena, plan->vault->work_tree, change->path);
    struct stat status;

    if (!stays_in_work_tree(plan->arena, change->path))
        return error_new(ERROR_SYSTEM, "the commit would write to %s, which is not allowed",
                         change->path);
    if (change->before.mode == GIT_FILEMODE_COMMIT || change->after.mode == GIT_FILEMODE_COMMIT)
        return error_new(ERROR_SYSTEM, "%s is a submodule" BY_HAND, change->path);
    if (lstat(target, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return error_new(ERROR_SYSTEM, "%s is not a plain file here" BY_HAND, change->path);
    for (const char *folder = path_parent(plan->arena, change->path); *folder;
         folder = path_parent(plan->arena, folder))
        if (lstat(path_join(plan->arena, plan->vault->work_tree, folder), &status) == 0 &&
            !S_ISDIR(status.st_mode))
            return error_new(ERROR_SYSTEM, "%s is a file or a link here, and not a folder" BY_HAND,
                             folder);
    return NULL;
}

static struct error *holds(bool *out, const struct commit_plan *plan, const char *path,
                           struct span bytes, struct stored_file file)
{
    struct span checked_out;
    git_oid id;
    struct error *err = stored_read(&checked_out, plan->arena, plan->repository, path, file);

    *out = !err && span_equal(bytes, checked_out);
    if (err || *out || !bytes.data || !stored_is_regular(file) ||
        (err = stored_write(&id, plan->arena, plan->repository, path, bytes)))
        return err;
    *out = git_oid_equal(&id, &file.id);
    return NULL;
}

static struct error *plan_file(bool *edited, struct commit_plan *plan,
                               const struct stored_change *change)
{
    struct file_write write = {.path = change->path, .after_mode = (mode_t)change->after.mode};
    bool unedited;
    struct error *err;

    if ((err = check_place(plan, change)) ||
        (err = journal_read_file(&write.before, &write.before_mode, plan->arena,
                                 path_join(plan->arena, plan->vault->work_tree, change->path))) ||
        (err = holds(&unedited, plan, change->path, write.before, change->before)) ||
        (err =
             stored_read(&write.after, plan->arena, plan->repository, change->path, change->after)))
        return err;
    if ((*edited = !unedited && !span_equal(write.before, write.after)))
        return error_new(ERROR_SYSTEM,
                         change->before.mode
                             ? "%s has changes that are not committed, and would be overwritten; "
                               "commit them or set them aside"
                             : "%s is not in git, and would be overwritten; move it away",
                         change->path);
    if (write.before.data || write.after.data)
        ARRAY_PUSH(plan->arena, &plan->journal, write);
    else
        ARRAY_PUSH(plan->arena, &plan->journal.adopted, change->path);
    return plan->staging.index ? staging_set(&plan->staging, change->path, change->after) : NULL;
}

/* A version that is only in git's index would be lost. */
static struct error *refuse_staged(const struct commit_plan *plan,
                                   const struct stored_changes *changes)
{
    struct map paths = {0};
    struct strings staged;
    struct error *err =
        gitcli_ask_for_records(&staged, plan->arena, plan->repository,
                               process_arguments(plan->arena, "git", "diff", "--cached",
                                                 "--name-only", "-z", "--no-renames", NULL));

    ARRAY_EACH (change, changes)
        map_put(&paths, plan->arena, change->path, change);
    ARRAY_EACH (path, &staged)
        if (map_get(&paths, *path))
            return error_new(ERROR_SYSTEM,
                             "%s has staged changes that would be overwritten; commit them", *path);
    return err;
}

struct error *advance_plan(bool *edited, struct commit_plan *plan)
{
    struct stored_changes changes;
    git_tree *before, *after;
    struct error *err;

    if ((err = repository_tree_of(&after, plan->arena, plan->repository,
                                  repository_format_id(plan->arena, &plan->tip))) ||
        (err = repository_tree(&before, plan->arena, plan->head)) ||
        (err = stored_compare(&changes, plan->arena, plan->repository, before, after)) ||
        (err = refuse_staged(plan, &changes)))
        return err;
    for (size_t i = 0; !err && i < changes.count; i++)
        err = plan_file(edited, plan, &changes.items[i]);
    return err;
}

void advance_prune(const struct commit_plan *plan)
{
    ARRAY_EACH (write, &plan->journal) {
        const char *folder = write->after.data ? "" : path_parent(plan->arena, write->path);

        while (*folder && rmdir(path_join(plan->arena, plan->vault->work_tree, folder)) == 0)
            folder = path_parent(plan->arena, folder);
    }
}
