#include "history/creation.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "history/durable.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define WORKSHOP ".doxa-git.tmp"
#define MARK "doxa/unfinished"

static struct error *make_empty(const char *work_tree)
{
    git_repository_init_options options = {.version = GIT_REPOSITORY_INIT_OPTIONS_VERSION,
                                           .flags = GIT_REPOSITORY_INIT_MKDIR};
    git_repository *repository = NULL;
    git_config *config = NULL;
    git_buf branch = {0};

    repository_start_library();
    if (git_config_open_default(&config) < 0 ||
        git_config_get_string_buf(&branch, config, "init.defaultBranch") < 0)
        options.initial_head = "main";
    git_buf_dispose(&branch);
    git_config_free(config);

    struct error *err = git_repository_init_ext(&repository, work_tree, &options) < 0
                            ? repository_error("cannot create a repository")
                            : NULL;

    git_repository_free(repository);
    return err;
}

/* libgit2 does not say when it fails to remove a lock. */
static struct error *check_for_locks(struct arena *arena, const char *made)
{
    struct strings names;
    struct error *err = folder_list(&names, arena, made);

    ARRAY_EACH (name, &names)
        if (!err && text_ends_with(*name, ".lock") && unlink(path_join(arena, made, *name)) < 0)
            err = error_errno("cannot remove %s/%s", made, *name);
    return err;
}

static struct error *make_and_move(struct arena *arena, const char *folder, const char *workshop)
{
    const char *made = path_join(arena, workshop, ".git"), *mark = path_join(arena, made, MARK);
    struct strings needed =
        process_arguments(arena, "", "HEAD", "config", "refs", "objects", "doxa", NULL);
    struct error *err;

    ARRAY_EACH (name, &needed)
        *name = path_join(arena, made, *name);
    if ((err = make_empty(workshop)) || (err = check_for_locks(arena, made)) ||
        (err = folder_make(path_parent(arena, mark))) ||
        (err = file_write(mark, span_of(""), 0666, false)) || (err = sync_together(needed)))
        return err;
    if (rename(made, path_join(arena, folder, ".git")) < 0)
        return error_errno("cannot create %s/.git", folder);
    /* The folder may be new itself. The one above it need not be ours to read. */
    error_free(file_sync(path_parent(arena, folder)));
    return file_sync(folder);
}

struct error *creation_begin(git_repository **out, struct arena *arena, const char *folder)
{
    const char *workshop = path_join(arena, folder, WORKSHOP);
    struct error *err = folder_make(folder);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);

    flock(lock, LOCK_EX);
    folder_remove(workshop);
    if (!err && !file_exists(path_join(arena, folder, ".git/" MARK)))
        err = make_and_move(arena, folder, workshop);
    folder_remove(workshop);
    if (lock >= 0)
        close(lock);
    if (err)
        err->kind = ERROR_SYSTEM;
    return err ? err : repository_open(out, arena, folder);
}

bool creation_is_unfinished(struct arena *arena, git_repository *repository)
{
    return file_exists(path_join(arena, git_repository_path(repository), MARK)) &&
           git_repository_head_unborn(repository) == 1;
}

void creation_finish(struct arena *arena, git_repository *repository)
{
    folder_remove(path_join(arena, repository_folder(arena, repository), WORKSHOP));
    unlink(path_join(arena, git_repository_path(repository), MARK));
}
