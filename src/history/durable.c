#include "history/durable.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/system.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

/* Past BULK_PATHS, one sync of the file system costs less than one for each. */
enum { BULK_PATHS = 64, MOST_THREADS = 8 };

struct syncing {
    struct strings paths;
    atomic_size_t next;
    struct error *failures[BULK_PATHS];
};

static void sync_some(void *context)
{
    struct syncing *syncing = context;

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

    struct syncing syncing = {.paths = paths};

    parallel_run(sync_some, &syncing, paths.count < MOST_THREADS ? paths.count : MOST_THREADS);
    for (size_t i = 0; i < paths.count; i++)
        err = error_first(err, syncing.failures[i]);
    return err;
}
