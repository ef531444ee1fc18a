/* libgit2 skips signing, external filters and hooks in silence, so where they apply git commits. */
#include "history/commit.h"

#include "base/file.h"
#include "base/path.h"
#include "history/program.h"

#include <unistd.h>

static bool has_hook(const struct commit_plan *plan, git_config *config)
{
    static const char *const hooks[] = {"pre-commit", "prepare-commit-msg", "commit-msg",
                                        "post-commit"};
    const char *folder =
        path_join(plan->arena, git_repository_commondir(plan->repository), "hooks");
    git_buf configured = {0};
    bool found = false;

    if (git_config_get_path(&configured, config, "core.hooksPath") == 0)
        folder = path_join(plan->arena, plan->vault->work_tree, configured.ptr);
    git_buf_dispose(&configured);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        found |= access(path_join(plan->arena, folder, hooks[i]), X_OK) == 0;
    return found;
}

static struct strings written_paths(const struct commit_plan *plan)
{
    struct strings paths = {0};

    ARRAY_EACH (write, &plan->journal)
        ARRAY_PUSH(plan->arena, &paths, write->path);
    return paths;
}

static struct strings all_paths(const struct commit_plan *plan)
{
    struct strings paths = written_paths(plan);

    ARRAY_EACH (path, &plan->adopted)
        ARRAY_PUSH(plan->arena, &paths, *path);
    return paths;
}

bool program_is_needed(const struct commit_plan *plan)
{
    struct strings paths = all_paths(plan);
    git_config *config = NULL;
    int signs = 0;
    bool needed = !plan->staging.index ||
                  git_repository_config_snapshot(&config, plan->repository) < 0 ||
                  (git_config_get_bool(&signs, config, "commit.gpgsign") == 0 && signs) ||
                  has_hook(plan, config);

    git_config_free(config);
    for (size_t i = 0; !needed && i < paths.count; i++)
        needed = program_filters(plan->repository, paths.items[i]);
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

/* Paths go in on standard input, marked as literal, so that no name is read as a pattern. */
static struct error *run_on_paths(const struct commit_plan *plan, struct strings arguments,
                                  const struct strings *paths)
{
    struct buffer input = buffer_new(plan->arena);
    struct process_request request = {.arguments = arguments};
    struct error *err;

    ARRAY_EACH (path, paths) {
        buffer_printf(&input, ":(literal)%s", *path);
        buffer_add_char(&input, '\0');
    }
    ARRAY_PUSH(plan->arena, &request.arguments, "--pathspec-from-file=-");
    ARRAY_PUSH(plan->arena, &request.arguments, "--pathspec-file-nul");
    request.input = buffer_span(&input);
    if ((err = add_identity(&request.variables, plan, "AUTHOR")) ||
        (err = add_identity(&request.variables, plan, "COMMITTER")))
        return err;
    return paths->count ? program_run(NULL, plan->arena, plan->repository, request) : NULL;
}

static struct error *commit_paths(struct commit_plan *plan, const struct strings *paths,
                                  const char *message)
{
    struct strings present = {0};
    struct error *err;

    if (!paths->count)
        return NULL;
    ARRAY_EACH (path, paths)
        if (file_exists(path_join(plan->arena, plan->vault->work_tree, *path)))
            ARRAY_PUSH(plan->arena, &present, *path);
    if ((err = run_on_paths(plan, process_arguments(plan->arena, "git", "add", NULL), &present)) ||
        (err = run_on_paths(plan,
                            process_arguments(plan->arena, "git", "commit", "--quiet", "--only",
                                              "--cleanup=verbatim", "-m", message, NULL),
                            paths)) ||
        (err = repository_head(&plan->head, plan->arena, plan->repository)))
        return err;
    plan->made = true;
    plan->tip = *git_commit_id(plan->head);
    return NULL;
}

struct error *program_commit_hand_edits(struct commit_plan *plan)
{
    struct strings paths = all_paths(plan), edited = {0};
    struct map dirty = {0};
    struct strings listed;
    struct error *err = program_list_dirty(&listed, plan->arena, plan->repository);

    ARRAY_EACH (path, &listed)
        map_put(&dirty, plan->arena, *path, plan);
    ARRAY_EACH (path, &paths)
        if (map_get(&dirty, *path))
            ARRAY_PUSH(plan->arena, &edited, *path);
    return err ? err : commit_paths(plan, &edited, plan->hand_message);
}

struct error *program_commit_writes(struct commit_plan *plan)
{
    struct strings paths = written_paths(plan);

    return commit_paths(plan, &paths, plan->message);
}

struct error *program_restage(const struct commit_plan *plan)
{
    struct strings paths = written_paths(plan);

    return run_on_paths(plan, process_arguments(plan->arena, "git", "reset", "--quiet", NULL),
                        &paths);
}
