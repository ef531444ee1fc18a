#include "base/file.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error *too_large(const char *name, size_t limit)
{
    return error_new(ERROR_INPUT, "%s: larger than the limit of %zu %s", name,
                     limit >= MIB ? limit / MIB : limit / KIB, limit >= MIB ? "MiB" : "KiB");
}

/* Reads until `room` bytes have come or the input ends, and adds their number to `length`. */
static struct error *read_some(size_t *length, char *into, size_t room, int fd, const char *name)
{
    for (size_t filled = 0; filled < room;) {
        ssize_t count = read(fd, into + filled, room - filled);

        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return error_errno("cannot read %s", name);
        if (count == 0)
            break;
        filled += (size_t)count;
        *length += (size_t)count;
    }
    return NULL;
}

/* Reads what follows `start`. A large text grows in one block of its own, since an arena would keep
 * each smaller one too. */
static struct error *read_rest(struct span *out, struct arena *arena, struct span start, int fd,
                               const char *name, size_t limit)
{
    size_t length = start.length, room = 2 * length;
    char *bytes = memcpy(memory_or_abort(malloc(room)), start.data, length);
    struct error *err = read_some(&length, bytes + length, room - length, fd, name);

    while (!err && length == room && length <= limit) {
        room += room / 4;
        bytes = memory_or_abort(realloc(bytes, room));
        err = read_some(&length, bytes + length, room - length, fd, name);
    }
    if (!err && length > limit)
        err = too_large(name, limit);
    if (err) {
        free(bytes);
        return err;
    }
    bytes = memory_or_abort(realloc(bytes, length + 1));
    bytes[length] = '\0';
    arena_defer(arena, free, bytes);
    *out = (struct span){bytes, length};
    return NULL;
}

struct error *file_read_stream(struct span *out, struct arena *arena, int fd, const char *name,
                               size_t limit)
{
    char chunk[64 * KIB];
    struct span start = {chunk, 0};
    struct error *err = read_some(&start.length, chunk, sizeof chunk, fd, name);

    if (err)
        return err;
    if (start.length > limit)
        return too_large(name, limit);
    if (start.length == sizeof chunk)
        return read_rest(out, arena, start, fd, name, limit);
    *out = (struct span){span_copy(arena, start), start.length};
    return NULL;
}

struct error *file_read(struct span *out, struct arena *arena, const char *path, size_t limit)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for ever. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    struct error *err;

    if (fd < 0 && errno == ELOOP)
        return error_new(ERROR_INPUT, "%s: its symbolic links go round in a loop", path);
    if (fd < 0)
        return error_errno("cannot read %s", path);
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        err = error_new(ERROR_INPUT, "%s: not a regular file", path);
    else if ((size_t)status.st_size > limit)
        err = too_large(path, limit);
    else
        err = file_read_stream(out, arena, fd, path, limit);
    close(fd);
    return err;
}

struct error *file_read_if_present(struct span *out, struct arena *arena, const char *path,
                                   size_t limit)
{
    struct error *err = file_read(out, arena, path, limit);

    if (!err || err->kind != ERROR_MISSING)
        return err;
    error_free(err);
    *out = (struct span){0};
    return NULL;
}

bool file_write_all(int fd, struct span bytes)
{
    while (bytes.length) {
        ssize_t count = write(fd, bytes.data, bytes.length);

        if (count < 0 && errno != EINTR)
            return false;
        bytes = span_slice(bytes, count > 0 ? (size_t)count : 0, bytes.length);
    }
    return true;
}

struct error *file_write(const char *path, struct span bytes, mode_t mode, bool sync)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
    struct error *err = NULL;

    if (fd < 0 || !file_write_all(fd, bytes) || (sync && fsync(fd) < 0))
        err = error_errno("cannot write %s", path);
    if (fd >= 0 && close(fd) < 0 && !err)
        err = error_errno("cannot write %s", path);
    return err;
}

/* A draft has one name, so that the next writer takes over one that a crash left. Its lock keeps
 * two writers apart. */
static int claim_draft(const char *draft, mode_t mode)
{
    for (;;) {
        int fd = open(draft, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
        struct stat held, named;

        if (fd < 0)
            return fd;
        while (flock(fd, LOCK_EX) < 0 && errno == EINTR)
            continue;
        /* While we waited, its holder may have renamed it. */
        if (fstat(fd, &held) < 0 || (lstat(draft, &named) == 0 && named.st_ino == held.st_ino))
            return fd;
        close(fd);
    }
}

struct error *file_replace(const char *path, struct span bytes, bool sync)
{
    struct arena *scratch = arena_new();
    const char *target = text_or(path_real(scratch, path), path);
    const char *folder = path_parent(scratch, target);
    const char *draft = arena_printf(scratch, "%s.doxa.tmp", target);
    struct stat old;
    bool existed = stat(target, &old) == 0;
    struct error *err = folder_make(folder);
    int claim = err ? -1 : claim_draft(draft, existed ? 0600 : 0666);

    if (claim < 0) {
        err = err ? err : error_errno("cannot write %s", path);
        arena_free(scratch);
        return err;
    }
    err = file_write(draft, bytes, 0600, sync);
    if (!err && ((existed && chmod(draft, old.st_mode & 07777) < 0) || rename(draft, target) < 0))
        err = error_errno("cannot replace %s", path);
    if (err)
        unlink(draft);
    else if (sync)
        err = file_sync(*folder ? folder : ".");
    close(claim);
    arena_free(scratch);
    return err;
}

struct error *file_sync(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    /* Some file systems cannot sync a folder, and say so with EINVAL. */
    bool failed = fd < 0 || (fsync(fd) < 0 && errno != EINVAL);
    struct error *err = failed ? error_errno("cannot sync %s", path) : NULL;

    if (fd >= 0)
        close(fd);
    return err;
}

static void close_descriptor(void *fd)
{
    close(*(int *)fd);
}

struct error *file_try_lock(bool *taken, struct arena *arena, const char *path, int64_t wait_ms)
{
    enum { LONGEST_PAUSE_MS = 16 };
    int64_t deadline = clock_elapsed_ms() + wait_ms;
    int *fd = arena_alloc(arena, sizeof *fd);

    *taken = false;
    if ((*fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
        return error_errno("cannot lock %s", path);
    arena_defer(arena, close_descriptor, fd);
    for (int64_t pause = 1; flock(*fd, LOCK_EX | LOCK_NB) < 0;
         pause = pause % LONGEST_PAUSE_MS + 1) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return error_errno("cannot lock %s", path);
        if (clock_elapsed_ms() >= deadline)
            return NULL;
        clock_sleep_ms(pause);
    }
    *taken = true;
    return NULL;
}

struct error *file_lock(struct arena *arena, const char *path, int64_t wait_ms)
{
    bool taken;
    struct error *err = file_try_lock(&taken, arena, path, wait_ms);

    if (err || taken)
        return err;
    return error_new(ERROR_SYSTEM, "another doxa holds %s; try again when it is done", path);
}

bool file_exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0;
}

bool folder_exists(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

struct error *folder_make(const char *path)
{
    if (!*path || folder_exists(path))
        return NULL;

    struct arena *scratch = arena_new();
    struct error *err = folder_make(path_parent(scratch, path));

    if (!err && mkdir(path, 0777) < 0 && (errno != EEXIST || !folder_exists(path)))
        err = error_errno("cannot make the folder %s", path);
    arena_free(scratch);
    return err;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 };

    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

struct error *folder_list(struct strings *out, struct arena *arena, const char *path)
{
    DIR *folder = opendir(path);

    *out = (struct strings){0};
    if (!folder)
        return error_errno("cannot list %s", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            ARRAY_PUSH(arena, out, arena_strdup(arena, entry->d_name));
    closedir(folder);
    strings_sort_unique(out);
    return NULL;
}
