#include "history/commit.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>

/* A file as one commit has it. A mode of 0 means that it is absent. */
struct version {
    git_oid blob;
    git_filemode_t mode;
};

struct updates {
    ARRAY_OF(git_tree_update);
};

/* What the user had staged, then what they had edited, then doxa's own: nothing is passed over. */
struct layers {
    struct updates staged, edited, ours;
};

static void release_signature(void *signature)
{
    git_signature_free(signature);
}

static const char *identity(const struct commit_plan *plan, git_config *config, const char *role,
                            const char *field)
{
    const char *value = getenv(arena_printf(plan->arena, "GIT_%s_%s", role, field));

    if ((!value || !*value) &&
        (!config ||
         git_config_get_string(&value, config, arena_printf(plan->arena, "user.%s", field)) < 0))
        return NULL;
    return value;
}

struct error *commit_signature(git_signature **out, const struct commit_plan *plan,
                               const char *role)
{
    git_config *config = NULL;

    git_repository_config_snapshot(&config, plan->repository);

    const char *name = identity(plan, config, role, "NAME"),
               *email = identity(plan, config, role, "EMAIL");
    bool made = git_signature_new(out, text_or(name, "doxa"), text_or(email, "doxa@localhost"),
                                  plan->vault->now, 0) == 0;

    git_config_free(config);
    if (!made)
        return repository_error("cannot use git's user.name and user.email");
    arena_defer(plan->arena, release_signature, *out);
    return NULL;
}

static bool same_version(struct version a, struct version b)
{
    return a.mode == b.mode && (!a.mode || git_oid_equal(&a.blob, &b.blob));
}

static struct version version_in_tree(const git_tree *tree, const char *path)
{
    struct version version = {0};
    git_tree_entry *entry;

    if (tree && git_tree_entry_bypath(&entry, tree, path) == 0) {
        version = (struct version){*git_tree_entry_id(entry), git_tree_entry_filemode(entry)};
        git_tree_entry_free(entry);
    }
    return version;
}

static struct version version_staged(const struct commit_plan *plan, const char *path,
                                     struct version committed)
{
    const git_index_entry *entry = git_index_get_bypath(plan->staging.index, path, 0);

    if (!entry || entry->flags_extended & GIT_INDEX_ENTRY_INTENT_TO_ADD)
        return committed;
    return (struct version){entry->id, (git_filemode_t)entry->mode};
}

/* A mode that git knows stays, since some file systems make every file executable. */
static git_filemode_t mode_for(struct version known, const struct stat *status)
{
    if (status && S_ISLNK(status->st_mode))
        return GIT_FILEMODE_LINK;
    if (known.mode == GIT_FILEMODE_BLOB || known.mode == GIT_FILEMODE_BLOB_EXECUTABLE)
        return known.mode;
    return status && status->st_mode & S_IXUSR ? GIT_FILEMODE_BLOB_EXECUTABLE : GIT_FILEMODE_BLOB;
}

/* Through git's own end-of-line conversion, as `git add` would. */
static struct error *store(struct version *out, const struct commit_plan *plan, const char *path,
                           struct span bytes, git_filemode_t mode)
{
    git_filter_list *filters = NULL;
    git_buf clean = {0};

    *out = (struct version){.mode = bytes.data ? mode : 0};
    if (!bytes.data)
        return NULL;

    bool stored =
        git_filter_list_load(&filters, plan->repository, NULL, path, GIT_FILTER_TO_ODB,
                             GIT_FILTER_ALLOW_UNSAFE) == 0 &&
        (!filters ||
         git_filter_list_apply_to_buffer(&clean, filters, bytes.data, bytes.length) == 0) &&
        git_blob_create_from_buffer(&out->blob, plan->repository, filters ? clean.ptr : bytes.data,
                                    filters ? clean.size : bytes.length) == 0;

    git_buf_dispose(&clean);
    git_filter_list_free(filters);
    return stored ? NULL : repository_error("cannot store %s in git", path);
}

static void add_step(struct updates *updates, struct arena *arena, const char *path,
                     struct version from, struct version to)
{
    if (!same_version(from, to))
        ARRAY_PUSH(arena, updates,
                   (git_tree_update){to.mode ? GIT_TREE_UPDATE_UPSERT : GIT_TREE_UPDATE_REMOVE,
                                     to.blob, to.mode, path});
}

static void add_hand_steps(struct layers *layers, const struct commit_plan *plan, const char *path,
                           struct version committed, struct version edited)
{
    struct version staged = version_staged(plan, path, committed);

    if (same_version(staged, edited))
        staged = committed;
    add_step(&layers->staged, plan->arena, path, committed, staged);
    add_step(&layers->edited, plan->arena, path, staged, edited);
}

static struct error *stage(struct commit_plan *plan, const char *path, struct version version,
                           const struct stat *status)
{
    return staging_set(&plan->staging, path, version.mode ? &version.blob : NULL, version.mode,
                       status);
}

static struct error *plan_adopted(struct layers *layers, struct commit_plan *plan,
                                  const git_tree *tree, const char *path)
{
    struct version committed = version_in_tree(tree, path), edited = {0};
    struct stat status;

    if (lstat(path_join(plan->arena, plan->vault->work_tree, path), &status) == 0) {
        edited.mode = mode_for(version_staged(plan, path, committed), &status);
        if (git_blob_create_from_workdir(&edited.blob, plan->repository, path) < 0)
            return repository_error("cannot store %s in git", path);
    }
    add_hand_steps(layers, plan, path, committed, edited);
    return stage(plan, path, edited, &status);
}

static struct error *plan_write(struct layers *layers, struct commit_plan *plan,
                                const git_tree *tree, const struct file_write *write)
{
    struct version committed = version_in_tree(tree, write->path), before, after;
    struct stat status;
    bool exists = lstat(path_join(plan->arena, plan->vault->work_tree, write->path), &status) == 0;
    git_filemode_t mode =
        mode_for(version_staged(plan, write->path, committed), exists ? &status : NULL);
    struct error *err;

    if ((err = store(&before, plan, write->path, write->before, mode)) ||
        (err = store(&after, plan, write->path, write->after, mode)))
        return err;
    add_hand_steps(layers, plan, write->path, committed, before);
    add_step(&layers->ours, plan->arena, write->path, before, after);
    return stage(plan, write->path, after, NULL);
}

static struct error *add_commit(struct commit_plan *plan, const struct updates *updates,
                                const char *message)
{
    git_commit *parent = plan->head;
    git_signature *author, *committer;
    git_tree *base, *tree = NULL;
    git_oid tree_id;
    struct error *err;

    if (!updates->count)
        return NULL;
    if ((plan->made && (err = repository_resolve(&parent, plan->arena, plan->repository,
                                                 repository_format_id(plan->arena, &plan->tip)))) ||
        (err = repository_tree(&base, plan->arena, parent)) ||
        (err = commit_signature(&author, plan, "AUTHOR")) ||
        (err = commit_signature(&committer, plan, "COMMITTER")))
        return err;
    plan->made = git_tree_create_updated(&tree_id, plan->repository, base, updates->count,
                                         updates->items) == 0 &&
                 git_tree_lookup(&tree, plan->repository, &tree_id) == 0 &&
                 git_commit_create_v(&plan->tip, plan->repository, NULL, author, committer, NULL,
                                     message, tree, parent ? 1 : 0, parent) == 0;
    git_tree_free(tree);
    return plan->made ? NULL : repository_error("cannot write the commit");
}

struct error *commit_prepare(struct commit_plan *plan)
{
    bool bulk = plan->adopted.count + plan->journal.count > BULK_FILES;
    struct layers layers = {0};
    git_tree *tree;
    struct error *err = repository_tree(&tree, plan->arena, plan->head);

    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, !bulk);
    for (size_t i = 0; !err && i < plan->adopted.count; i++)
        err = plan_adopted(&layers, plan, tree, plan->adopted.items[i]);
    for (size_t i = 0; !err && i < plan->journal.count; i++)
        err = plan_write(&layers, plan, tree, &plan->journal.items[i]);
    if (!err && !(err = add_commit(plan, &layers.staged, plan->hand_message)) &&
        !(err = add_commit(plan, &layers.edited, plan->hand_message)))
        err = add_commit(plan, &layers.ours, plan->message);
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    return err || !bulk ? err : sync_file_system(git_repository_commondir(plan->repository));
}

/* With the file's times in the index, git need not read it to see that it is unchanged. */
static struct error *stage_status(struct commit_plan *plan, const struct file_write *write)
{
    const char *path = path_join(plan->arena, plan->vault->work_tree, write->path);
    struct span bytes = {0};
    struct stat status;

    if (lstat(path, &status) < 0 || error_failed(file_read(&bytes, plan->arena, path, SIZE_MAX)) ||
        !span_equal(bytes, write->after))
        return NULL;
    return stage(plan, write->path, version_staged(plan, write->path, (struct version){0}),
                 &status);
}

struct error *commit_publish(struct commit_plan *plan)
{
    const char *branch = repository_branch(plan->arena, plan->repository);
    const char *name = branch ? arena_printf(plan->arena, "refs/heads/%s", branch) : "HEAD";
    git_reference *moved = NULL;
    struct error *err = NULL;

    for (size_t i = 0; !err && i < plan->journal.count; i++)
        err = stage_status(plan, &plan->journal.items[i]);
    if (!err && plan->made &&
        git_reference_create_matching(
            &moved, plan->repository, name, &plan->tip, plan->head != NULL,
            plan->head ? git_commit_id(plan->head) : NULL,
            arena_printf(plan->arena, "doxa: %s", plan->journal.subject)) < 0)
        err = repository_error("cannot move %s", name);
    git_reference_free(moved);
    return err;
}

struct error *commit_restage(struct commit_plan *plan)
{
    git_tree *tree;
    struct error *err = repository_tree(&tree, plan->arena, plan->head);
    struct strings paths = plan->journal.adopted;

    ARRAY_EACH (write, &plan->journal)
        ARRAY_PUSH(plan->arena, &paths, write->path);
    for (size_t i = 0; !err && i < paths.count; i++)
        err = stage(plan, paths.items[i], version_in_tree(tree, paths.items[i]), NULL);
    return err ? err : staging_save(&plan->staging);
}
