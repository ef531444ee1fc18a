#include "history/commit.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "history/git_command.h"
#include "history/quarantine.h"
#include "history/stored.h"

#include <string.h>

struct updates {
    ARRAY_OF(git_tree_update);
};

/* What the user had staged, then what they had edited, then doxa's own: nothing is passed over. */
struct layers {
    struct arena *arena;
    struct updates staged, edited, ours;
};

static void release_signature(void *signature)
{
    git_signature_free(signature);
}

/* Git knows of settings that libgit2 does not read. */
static const char *ask_git(const struct commit_plan *plan, const char *key)
{
    struct span answer;

    return error_failed(gitcli_ask(&answer, plan->arena, plan->repository,
                                   process_arguments(plan->arena, "git", "config", key, NULL)))
               ? NULL
               : span_copy(plan->arena, span_trim(answer));
}

static const char *identity(const struct commit_plan *plan, git_config *config, const char *role,
                            const char *field)
{
    const char *value = environment_get(arena_printf(plan->arena, "GIT_%s_%s", role, field)),
               *key = arena_printf(plan->arena, "user.%s", field);

    if (value)
        return value;
    if (gitcli_sees_more_settings(plan->arena, plan->repository))
        return ask_git(plan, key);
    return config && git_config_get_string(&value, config, key) == 0 ? value : NULL;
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

static struct stored_file version_staged(const struct commit_plan *plan, const char *path,
                                         struct stored_file committed)
{
    const git_index_entry *entry = index_file_find(plan->staging.index, path);

    if (!entry || entry->flags_extended & GIT_INDEX_ENTRY_INTENT_TO_ADD)
        return committed;
    return (struct stored_file){entry->id, (git_filemode_t)entry->mode};
}

/* A mode that git knows stays, since some file systems make every file executable. */
static git_filemode_t mode_for(struct stored_file known, const struct stat *status)
{
    if (status && S_ISLNK(status->st_mode))
        return GIT_FILEMODE_LINK;
    if (known.mode == GIT_FILEMODE_BLOB || known.mode == GIT_FILEMODE_BLOB_EXECUTABLE)
        return known.mode;
    return status && status->st_mode & S_IXUSR ? GIT_FILEMODE_BLOB_EXECUTABLE : GIT_FILEMODE_BLOB;
}

static struct error *store(struct stored_file *out, const struct commit_plan *plan,
                           const char *path, struct span bytes, git_filemode_t mode)
{
    *out = (struct stored_file){.mode = bytes.data ? mode : 0};
    return bytes.data ? stored_write(&out->id, plan->arena, plan->repository, path, bytes) : NULL;
}

static void add_step(struct updates *updates, struct arena *arena, const char *path,
                     struct stored_file from, struct stored_file to)
{
    if (!stored_equal(from, to))
        ARRAY_PUSH(arena, updates,
                   (git_tree_update){to.mode ? GIT_TREE_UPDATE_UPSERT : GIT_TREE_UPDATE_REMOVE,
                                     to.id, to.mode, path});
}

static void add_hand_steps(struct layers *layers, const struct commit_plan *plan, const char *path,
                           struct stored_file committed, struct stored_file edited)
{
    struct stored_file staged = version_staged(plan, path, committed);

    if (stored_equal(staged, edited))
        staged = committed;
    add_step(&layers->staged, layers->arena, path, committed, staged);
    add_step(&layers->edited, layers->arena, path, staged, edited);
}

static struct error *store_from_disk(git_oid *out, const struct commit_plan *plan, const char *path,
                                     const struct stat *status)
{
    /* libgit2 streams a large file, and knows what to store for a link. */
    if (!S_ISREG(status->st_mode) || status->st_size > MIB) {
        repository_use_whole_index(plan->repository);
        if (git_blob_create_from_workdir(out, plan->repository, path) < 0)
            return repository_error("cannot store %s in git", path);
        return NULL;
    }

    struct arena *scratch = arena_new();
    struct span bytes;
    struct error *err =
        file_read(&bytes, scratch, path_join(scratch, plan->vault->work_tree, path), SIZE_MAX);

    if (!err)
        err = stored_write(out, scratch, plan->repository, path, bytes);
    arena_free(scratch);
    return err;
}

static struct error *plan_adopted(struct layers *layers, struct commit_plan *plan,
                                  const git_tree *tree, const char *path)
{
    struct stored_file committed = stored_find(tree, path), edited = {0};
    struct stat status;
    bool exists = lstat(path_join(layers->arena, plan->vault->work_tree, path), &status) == 0;

    /* A file and a folder may have taken each other's names. */
    if (committed.mode == GIT_FILEMODE_TREE)
        committed = (struct stored_file){0};
    if (exists && S_ISDIR(status.st_mode) && stored_is_regular(committed))
        exists = false;
    if (exists) {
        /* Git cannot hold a FIFO, and libgit2 would wait on it for ever. */
        if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode) && !S_ISDIR(status.st_mode))
            return NULL;
        edited.mode = mode_for(version_staged(plan, path, committed), &status);

        struct error *unstored = store_from_disk(&edited.id, plan, path, &status);

        if (unstored)
            return unstored;
    }
    add_hand_steps(layers, plan, path, committed, edited);

    struct error *err = staging_set(&plan->staging, path, edited);

    if (!err && edited.mode)
        staging_note_status(&plan->staging, path, &status);
    return err;
}

static struct error *plan_write(struct layers *layers, struct commit_plan *plan,
                                const git_tree *tree, const struct file_write *write)
{
    struct stored_file committed = stored_find(tree, write->path), before, after;
    struct stat status;
    bool exists =
        lstat(path_join(layers->arena, plan->vault->work_tree, write->path), &status) == 0;
    git_filemode_t mode =
        mode_for(version_staged(plan, write->path, committed), exists ? &status : NULL);
    struct error *err;

    before = committed;
    if ((!plan->folds_hand_edits &&
         (err = store(&before, plan, write->path, write->before, mode))) ||
        (err = store(&after, plan, write->path, write->after, mode)))
        return err;
    if (!plan->folds_hand_edits)
        add_hand_steps(layers, plan, write->path, committed, before);
    add_step(&layers->ours, layers->arena, write->path, before, after);
    return staging_set(&plan->staging, write->path, after);
}

/* Returns NULL if libgit2 fails. The caller frees the tree. */
static git_tree *updated_tree(git_repository *repository, git_tree *base,
                              const git_tree_update *updates, size_t count)
{
    git_tree *tree = NULL;
    git_oid id;

    if (git_tree_create_updated(&id, repository, base, count, updates) == 0)
        git_tree_lookup(&tree, repository, &id);
    return tree;
}

static int removals_first(const void *a, const void *b)
{
    const git_tree_update *first = a, *second = b;

    return COMPARE(first->action != GIT_TREE_UPDATE_REMOVE,
                   second->action != GIT_TREE_UPDATE_REMOVE);
}

/* Removals are made apart, since a folder may take the name of a file, or a file that of a folder.
 */
static git_tree *tree_after(git_repository *repository, git_tree *base, struct updates *updates)
{
    size_t removals = 0;

    ARRAY_EACH (update, updates)
        removals += update->action == GIT_TREE_UPDATE_REMOVE;
    if (removals == 0 || removals == updates->count)
        return updated_tree(repository, base, updates->items, updates->count);
    ARRAY_SORT(updates, removals_first);

    git_tree *pruned = updated_tree(repository, base, updates->items, removals), *tree = NULL;

    if (pruned)
        tree =
            updated_tree(repository, pruned, updates->items + removals, updates->count - removals);
    git_tree_free(pruned);
    return tree;
}

static struct error *add_commit(struct commit_plan *plan, struct updates *updates,
                                const char *message)
{
    git_commit *parent = plan->head;
    git_signature *author, *committer;
    git_tree *base;
    struct error *err;

    if (!updates->count)
        return NULL;
    if ((plan->made && (err = repository_resolve(&parent, plan->arena, plan->repository,
                                                 repository_format_id(plan->arena, &plan->tip)))) ||
        (err = repository_tree(&base, plan->arena, parent)) ||
        (err = commit_signature(&author, plan, "AUTHOR")) ||
        (err = commit_signature(&committer, plan, "COMMITTER")))
        return err;

    git_tree *tree = tree_after(plan->repository, base, updates);

    plan->made = tree && git_commit_create_v(&plan->tip, plan->repository, NULL, author, committer,
                                             NULL, message, tree, parent ? 1 : 0, parent) == 0;
    git_tree_free(tree);
    return plan->made ? NULL : repository_error("cannot write the commit");
}

struct error *commit_prepare(struct commit_plan *plan)
{
    struct quarantine *quarantine;
    git_tree *tree;
    struct error *err = repository_tree(&tree, plan->arena, plan->head);

    if (err)
        return err;

    struct layers layers = {.arena = arena_new()};

    err = quarantine_begin(&quarantine, layers.arena, plan->repository, &plan->git_marker);
    for (size_t i = 0; !err && i < plan->journal.adopted.count; i++)
        err = plan_adopted(&layers, plan, tree, plan->journal.adopted.items[i]);
    for (size_t i = 0; !err && i < plan->journal.count; i++)
        err = plan_write(&layers, plan, tree, &plan->journal.items[i]);
    if (!err && !(err = add_commit(plan, &layers.staged, plan->hand_message)) &&
        !(err = add_commit(plan, &layers.edited, plan->hand_message)))
        err = add_commit(plan, &layers.ours, plan->message);
    err = quarantine_end(quarantine, err);
    arena_free(layers.arena);
    return err;
}

/* With the file's times in the index, git need not read it to see that it is unchanged. */
static void stage_status(struct commit_plan *plan, const struct file_write *write)
{
    struct arena *scratch = arena_new();
    const char *path = path_join(scratch, plan->vault->work_tree, write->path);
    struct span bytes = {0};
    struct stat status;

    if (lstat(path, &status) == 0 && !error_failed(file_read(&bytes, scratch, path, SIZE_MAX)) &&
        span_equal(bytes, write->after))
        staging_note_status(&plan->staging, write->path, &status);
    arena_free(scratch);
}

static const char *reference_name(const struct commit_plan *plan)
{
    const char *branch = repository_branch(plan->arena, plan->repository);

    return branch ? arena_printf(plan->arena, "refs/heads/%s", branch) : "HEAD";
}

static const char *reference_file(const struct commit_plan *plan)
{
    const char *name = reference_name(plan);

    return path_join(plan->arena,
                     text_equal(name, "HEAD") ? git_repository_path(plan->repository)
                                              : git_repository_commondir(plan->repository),
                     name);
}

struct error *commit_move_branch(struct commit_plan *plan)
{
    const char *name = reference_name(plan);
    git_reference *moved = NULL;
    struct error *err = plan->git_marker.path
                            ? NULL
                            : git_marker_begin(&plan->git_marker, plan->arena, plan->repository);

    git_marker_pulse(&plan->git_marker);
    if (!err && git_reference_create_matching(
                    &moved, plan->repository, name, &plan->tip, plan->head != NULL,
                    plan->head ? git_commit_id(plan->head) : NULL,
                    arena_printf(plan->arena, "doxa: %s", plan->journal.subject)) < 0)
        err = repository_error("cannot move %s", name);
    git_reference_free(moved);

    /* libgit2 does not say when it fails to remove its lock. */
    bool tidy = !file_exists(arena_printf(plan->arena, "%s.lock", reference_file(plan)));

    if (!git_marker_end(&plan->git_marker, tidy))
        git_marker_sweep(plan->repository);
    return err;
}

void commit_note_statuses(struct commit_plan *plan)
{
    ARRAY_EACH (write, &plan->journal)
        stage_status(plan, write);
}
