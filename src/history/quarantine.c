#include "history/quarantine.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "history/durable.h"

#include <errno.h>
#include <git2/sys/odb_backend.h>
#include <git2/sys/repository.h>
#include <stdio.h>

static const char *objects_folder(struct arena *arena, git_repository *repository)
{
    return path_join(arena, git_repository_commondir(repository), "objects");
}

/* Each work tree has its own lock, and so its own folder. Git passes over names that start so. */
static const char *waiting_folder(struct arena *arena, git_repository *repository)
{
    const char *work_tree = git_repository_is_worktree(repository)
                                ? path_name(path_normalize(arena, git_repository_path(repository)))
                                : "";

    return arena_printf(arena, "%s/tmp_doxa-%s", objects_folder(arena, repository),
                        hash_hex(arena, span_of(work_tree), 8));
}

void quarantine_clear(struct arena *arena, git_repository *repository)
{
    folder_remove(waiting_folder(arena, repository));
}

static bool add_loose_backend(git_odb *odb, const char *folder)
{
    git_odb_backend *backend;

    if (git_odb_backend_loose(&backend, folder, -1, 0, 0, 0) < 0)
        return false;
    if (git_odb_add_backend(odb, backend, 1) == 0)
        return true;
    backend->free(backend);
    return false;
}

struct error *quarantine_begin(struct quarantine *out, struct arena *arena,
                               git_repository *repository)
{
    const char *folder = waiting_folder(arena, repository);
    git_odb *odb = NULL;

    *out = (struct quarantine){arena, repository, NULL};
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 0);

    struct error *err = folder_make(folder);

    /* As an alternate the real folder is only read: else a write that failed would try it next. */
    if (!err && (git_repository_odb(&out->usual, repository) < 0 || git_odb_new(&odb) < 0 ||
                 !add_loose_backend(odb, folder) ||
                 git_odb_add_disk_alternate(odb, objects_folder(arena, repository)) < 0 ||
                 git_repository_set_odb(repository, odb) < 0))
        err = repository_error("cannot open git's objects");
    git_odb_free(odb);
    return err;
}

static struct error *list_waiting(struct strings *out, struct arena *arena, const char *folder)
{
    struct strings groups, names;
    struct error *err = folder_list(&groups, arena, folder);

    for (size_t i = 0; !err && i < groups.count; i++) {
        const char *group = path_join(arena, folder, groups.items[i]);

        if (!folder_exists(group))
            continue;
        err = folder_list(&names, arena, group);
        ARRAY_EACH (name, &names)
            ARRAY_PUSH(arena, out, path_join(arena, group, *name));
    }
    return err;
}

static struct error *move_in(struct strings *changed, struct arena *arena, const char *waiting,
                             const char *target)
{
    const char *group = path_parent(arena, target);
    struct error *err;

    ARRAY_PUSH(arena, changed, group);
    if (rename(waiting, target) == 0)
        return NULL;
    if (errno == ENOENT) {
        ARRAY_PUSH(arena, changed, path_parent(arena, group));
        if ((err = folder_make(group)) || rename(waiting, target) == 0)
            return err;
    }
    return error_errno("cannot store %s", target);
}

static struct error *release(struct arena *arena, git_repository *repository)
{
    const char *folder = waiting_folder(arena, repository),
               *objects = objects_folder(arena, repository);
    struct strings waiting = {0}, changed = {0};
    struct error *err;

    if ((err = list_waiting(&waiting, arena, folder)) || (err = sync_together(waiting)))
        return err;
    for (size_t i = 0; !err && i < waiting.count; i++)
        err = move_in(&changed, arena, waiting.items[i],
                      path_join(arena, objects, path_within(waiting.items[i], folder)));
    return err ? err : sync_together(changed);
}

struct error *quarantine_end(struct quarantine *quarantine, struct error *failure)
{
    struct error *err = failure ? failure : release(quarantine->arena, quarantine->repository);

    if (quarantine->usual)
        git_repository_set_odb(quarantine->repository, quarantine->usual);
    git_odb_free(quarantine->usual);
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    quarantine_clear(quarantine->arena, quarantine->repository);
    return err;
}
