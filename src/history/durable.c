#include "history/durable.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/system.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

/* Past BULK_PATHS, one sync of the file system costs less than one for each. */
enum { BULK_PATHS = 64, MOST_THREADS = 8 };

struct durable_syncing {
    struct strings paths;
    atomic_size_t next;
    struct error *failures[BULK_PATHS];
};

static void sync_some(void *context)
{
    struct durable_syncing *syncing = context;

    for (size_t i; (i = syncing->next++) < syncing->paths.count;)
        syncing->failures[i] = file_sync(syncing->paths.items[i]);
}

static struct error *sync_file_system(const char *path)
{
#ifdef SYSTEM_LINUX
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct error *err = fd < 0 || syncfs(fd) < 0 ? error_errno("cannot sync %s", path) : NULL;

    if (fd >= 0)
        close(fd);
    return err;
#else
    (void)path;
    sync();
    return NULL;
#endif
}

/* Syncs that wait at the same time share one flush of the disk. */
struct error *sync_together(struct strings paths)
{
    struct error *err = NULL;

    strings_sort_unique(&paths);
    if (paths.count > BULK_PATHS)
        return sync_file_system(paths.items[0]);

    struct durable_syncing syncing = {.paths = paths};

    parallel_run(sync_some, &syncing, paths.count < MOST_THREADS ? paths.count : MOST_THREADS);
    for (size_t i = 0; i < paths.count; i++)
        err = error_first(err, syncing.failures[i]);
    return err;
}

struct changes {
    struct arena *arena;
    struct timespec since;
    struct strings paths;
};

static bool note_if_changed(struct changes *changes, const char *path, mode_t type)
{
    struct stat status;

    if (stat(path, &status) < 0 || (status.st_mode & S_IFMT) != type)
        return false;
    if (status.st_mtime > changes->since.tv_sec ||
        (status.st_mtime == changes->since.tv_sec &&
         status.st_mtim.tv_nsec >= changes->since.tv_nsec))
        ARRAY_PUSH(changes->arena, &changes->paths, path);
    return true;
}

static void note_folders(struct changes *changes, const char *folder, size_t levels)
{
    struct strings names = {0};

    if (note_if_changed(changes, folder, S_IFDIR) && levels)
        error_free(folder_list(&names, changes->arena, folder));
    ARRAY_EACH (name, &names)
        note_folders(changes, path_join(changes->arena, folder, *name), levels - 1);
}

struct error *sync_repository(git_repository *repository, struct timespec since)
{
    enum { DEEPEST_BRANCH = 8 };
    struct changes changes = {arena_new(), since, {0}};
    const char *own = git_repository_path(repository),
               *common = git_repository_commondir(repository);

    note_folders(&changes, own, 0);
    note_folders(&changes, common, 0);
    note_folders(&changes, path_join(changes.arena, common, "objects"), 1);
    note_folders(&changes, path_join(changes.arena, common, "refs"), DEEPEST_BRANCH);
    note_folders(&changes, path_join(changes.arena, common, "reftable"), 0);
    note_folders(&changes, path_join(changes.arena, own, "reftable"), 0);
    note_if_changed(&changes, path_join(changes.arena, own, "index"), S_IFREG);
    note_if_changed(&changes, path_join(changes.arena, common, "config"), S_IFREG);

    struct error *err = sync_together(changes.paths);

    arena_free(changes.arena);
    return err;
}
