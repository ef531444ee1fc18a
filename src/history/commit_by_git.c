/* libgit2 skips signing, external filters and hooks in silence, so where they apply git commits. */
#include "history/commit.h"

#include "base/file.h"
#include "base/path.h"
#include "history/git_command.h"

#include <unistd.h>

static const char *const hooks[] = {"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit",
                                    "reference-transaction"};

static int is_commit_event(const git_config_entry *entry, void *unused)
{
    (void)unused;
    if (!text_starts_with(entry->name, "hook.") || !text_ends_with(entry->name, ".event"))
        return 0;
    return text_position(entry->value, hooks, COUNT_OF(hooks)) < COUNT_OF(hooks);
}

/* A hook is a program in the folder of hooks or, since git 2.54, an entry of the settings. */
static bool has_hook(const struct commit_plan *plan, git_config *config)
{
    const char *folder =
        path_join(plan->arena, git_repository_commondir(plan->repository), "hooks");
    git_buf configured = {0};
    /* git_config_foreach_match leaks for each entry that does not match, in libgit2 1.5. */
    bool found = git_config_foreach(config, is_commit_event, NULL) != 0;

    if (git_config_get_path(&configured, config, "core.hooksPath") == 0)
        folder = path_join(plan->arena, plan->vault->work_tree, configured.ptr);
    git_buf_dispose(&configured);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        found |= access(path_join(plan->arena, folder, hooks[i]), X_OK) == 0;
    return found;
}

bool gitcli_is_needed(const struct commit_plan *plan)
{
    struct strings paths = journal_paths(plan->arena, &plan->journal);
    git_config *config = NULL;
    int signs = 0;
    bool needed = !plan->staging.index ||
                  gitcli_sees_more_settings(plan->arena, plan->repository) ||
                  git_repository_config_snapshot(&config, plan->repository) < 0 ||
                  (git_config_get_bool(&signs, config, "commit.gpgsign") == 0 && signs) ||
                  has_hook(plan, config);

    git_config_free(config);
    for (size_t i = 0; !needed && i < paths.count; i++)
        needed = gitcli_filters(plan->repository, paths.items[i]);
    return needed;
}

static struct error *add_identity(struct strings *variables, const struct commit_plan *plan,
                                  const char *role)
{
    git_signature *who;
    struct error *err = commit_signature(&who, plan, role);

    if (err)
        return err;
    ARRAY_PUSH(plan->arena, variables,
               arena_printf(plan->arena, "GIT_%s_NAME=%s", role, who->name));
    ARRAY_PUSH(plan->arena, variables,
               arena_printf(plan->arena, "GIT_%s_EMAIL=%s", role, who->email));
    ARRAY_PUSH(
        plan->arena, variables,
        arena_printf(plan->arena, "GIT_%s_DATE=@%lld +0000", role, (long long)who->when.time));
    return NULL;
}

struct error *gitcli_run_as_author(struct span *output, const struct commit_plan *plan,
                                   struct process_request request)
{
    struct error *err;

    ARRAY_PUSH(plan->arena, &request.variables, "GIT_REFLOG_ACTION=doxa");
    if ((err = add_identity(&request.variables, plan, "AUTHOR")) ||
        (err = add_identity(&request.variables, plan, "COMMITTER")))
        return err;
    return gitcli_run(output, plan->arena, plan->repository, request);
}

/* Paths go in on standard input, marked as literal, so that no name is read as a pattern. */
static struct error *run_on_paths(const struct commit_plan *plan, struct strings arguments,
                                  const struct strings *paths)
{
    struct buffer input = buffer_new(plan->arena);

    ARRAY_EACH (path, paths) {
        buffer_printf(&input, ":(literal)%s", *path);
        buffer_add_char(&input, '\0');
    }
    ARRAY_PUSH(plan->arena, &arguments, "--pathspec-from-file=-");
    ARRAY_PUSH(plan->arena, &arguments, "--pathspec-file-nul");
    return paths->count
               ? gitcli_run_as_author(
                     NULL, plan,
                     (struct process_request){.arguments = arguments, .input = buffer_span(&input)})
               : NULL;
}

static struct strings commit_arguments(struct arena *arena, const char *message)
{
    return process_arguments(arena, "git", "commit", "--quiet", "--allow-empty",
                             "--cleanup=verbatim", "-m", message, NULL);
}

static struct error *note_commit(struct commit_plan *plan)
{
    struct error *err = repository_head(&plan->head, plan->arena, plan->repository);

    if ((plan->made = !err && plan->head))
        plan->tip = *git_commit_id(plan->head);
    return err;
}

/* A hook that reformats files and adds them again does so in a passing copy of the index. The real
 * one then keeps what was there before the hook ran, and the user's next commit would bring that
 * back. Of the files that only the hook added, what the user has staged stays. */
static struct error *restage_after_hooks(const struct commit_plan *plan, const git_commit *before,
                                         const struct strings *paths)
{
    struct arena *arena = plan->arena;
    struct stored_changes changes;
    struct strings stale = {0};
    git_tree *old_tree, *new_tree;
    struct map index;
    struct error *err;

    if ((err = repository_tree(&old_tree, arena, before)) ||
        (err = repository_tree(&new_tree, arena, plan->head)) ||
        (err = stored_compare(&changes, arena, plan->repository, old_tree, new_tree)) ||
        (err = gitcli_list_staged(&index, arena, plan->repository)))
        return err;
    ARRAY_EACH (path, paths)
        if (!stored_equal(gitcli_staged_version(&index, *path), stored_find(new_tree, *path)))
            ARRAY_PUSH(arena, &stale, *path);
    ARRAY_EACH (change, &changes)
        if (stored_equal(gitcli_staged_version(&index, change->path), change->before))
            ARRAY_PUSH(arena, &stale, change->path);
    return gitcli_restage(plan, &stale);
}

/* Until the commit is made, git's index gains only the names of the `unknown` files. */
static struct error *commit_paths(struct commit_plan *plan, const struct strings *paths,
                                  const struct strings *unknown, const char *message)
{
    struct strings add = process_arguments(plan->arena, "git", "add", "--intent-to-add", NULL),
                   commit = commit_arguments(plan->arena, message);
    struct error *err;

    if (!paths->count)
        return NULL;
    if (repository_is_sparse(plan->arena, plan->repository))
        ARRAY_PUSH(plan->arena, &add, "--sparse");
    ARRAY_PUSH(plan->arena, &commit, "--only");
    if ((err = run_on_paths(plan, add, unknown)) || (err = run_on_paths(plan, commit, paths)))
        return err;

    const git_commit *before = plan->head;

    return (err = note_commit(plan)) ? err : restage_after_hooks(plan, before, paths);
}

/* Git commits only some paths from the work tree, never from the index: so they get their own. */
static struct error *commit_as_staged(struct commit_plan *plan, const struct strings *paths)
{
    struct arena *arena = plan->arena;
    struct buffer entries = buffer_new(arena);
    struct map index;
    struct error *err = gitcli_list_staged(&index, arena, plan->repository);

    ARRAY_EACH (path, paths) {
        const struct staged_file *file = map_get(&index, *path);

        if (!file)
            continue;
        buffer_printf(&entries, "%o %s\t%s", file->mode, repository_format_id(arena, &file->blob),
                      *path);
        buffer_add_char(&entries, '\0');
    }

    struct process_request steps[] = {
        {.arguments =
             process_arguments(arena, "git", "read-tree", plan->head ? "HEAD" : "--empty", NULL)},
        {.arguments = process_arguments(arena, "git", "update-index", "-z", "--index-info", NULL),
         .input = buffer_span(&entries)},
        {.arguments = commit_arguments(arena, plan->hand_message)}};

    for (size_t i = 0; !err && i < COUNT_OF(steps); i++) {
        ARRAY_PUSH(arena, &steps[i].variables,
                   arena_printf(arena, "GIT_INDEX_FILE=%s", plan->staging.draft));
        err = gitcli_run_as_author(NULL, plan, steps[i]);
    }
    staging_clear_own_lock(arena, plan->vault);
    return err ? err : note_commit(plan);
}

struct error *gitcli_commit_hand_edits(struct commit_plan *plan)
{
    struct arena *arena = plan->arena;
    struct strings paths = journal_paths(arena, &plan->journal), status, staged = {0}, edited = {0},
                   unknown = {0};
    struct map touched = {0};
    struct error *err = gitcli_status(&status, arena, plan->repository);

    ARRAY_EACH (path, &paths)
        map_put(&touched, arena, *path, plan);
    ARRAY_EACH (line, &status) {
        const char in_index = (*line)[0], in_work_tree = (*line)[1], *path = *line + strlen("XY ");

        if (plan->folds_hand_edits && in_index == '?')
            map_put(&plan->untracked, arena, path, plan);
        if (plan->folds_hand_edits || !map_get(&touched, path))
            continue;
        ARRAY_PUSH(arena, &edited, path);
        if (in_index == '?')
            ARRAY_PUSH(arena, &unknown, path);
        else if (in_index != ' ' && in_work_tree != ' ')
            ARRAY_PUSH(arena, &staged, path);
    }
    if (err || (staged.count && (err = commit_as_staged(plan, &staged))))
        return err;
    return commit_paths(plan, &edited, &unknown, plan->hand_message);
}

struct error *gitcli_commit_writes(struct commit_plan *plan)
{
    struct strings paths = {0}, unknown = {0};

    ARRAY_EACH (write, &plan->journal) {
        bool is_new = !write->before.data || map_get(&plan->untracked, write->path);

        if (is_new && !write->after.data)
            continue;
        ARRAY_PUSH(plan->arena, &paths, write->path);
        if (is_new)
            ARRAY_PUSH(plan->arena, &unknown, write->path);
    }
    return commit_paths(plan, &paths, &unknown, plan->message);
}

struct error *gitcli_restage(const struct commit_plan *plan, const struct strings *paths)
{
    return run_on_paths(plan, process_arguments(plan->arena, "git", "reset", "--quiet", NULL),
                        paths);
}
