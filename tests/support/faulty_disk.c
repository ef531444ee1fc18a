/* Preloaded into doxa and its children. It logs each step that changes a file under $FAULT_ROOT to
 * $FAULT_LOG, and makes step number $FAULT_STEP go wrong in the way that $FAULT names:
 *
 *   die        doxa and its children are killed, in the middle of a write
 *   die-alone  only the process that takes the step is
 *   error      the step fails with EIO
 *   short      a write takes only half of its bytes
 *   full       from here on, whatever needs space fails with ENOSPC
 *   broken     from here on, every step fails with EIO
 *
 * Another thread writes the cache, so its steps are counted apart: only if $FAULT_CACHE is set.
 * Syncs are logged and skipped, since the tests check their order and never cut the power. */
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The headers declare the real names, so ours are given to the linker alone. */
#define REPLACE(name, type, ...) \
    type faulty_##name(__VA_ARGS__) __asm__(#name); \
    type faulty_##name(__VA_ARGS__)

enum outcome { GO_ON, FAIL, HALF, HALF_AND_DIE };

static const char *root, *log_path, *fault;
static long chosen;
static bool in_cache;
static struct shared {
    atomic_long steps;
    pid_t doxa;
} * shared; /* by all processes */

static const char *setting(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "";
}

__attribute__((constructor)) static void start(void)
{
    int fd = openat(AT_FDCWD, setting("FAULT_COUNTER"), O_RDWR);

    if (fd < 0)
        return;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (!shared->doxa)
        shared->doxa = getpid();
    root = setting("FAULT_ROOT");
    log_path = setting("FAULT_LOG");
    fault = setting("FAULT");
    chosen = strtol(setting("FAULT_STEP"), NULL, 10);
    in_cache = *setting("FAULT_CACHE");
}

static bool is(const char *kind)
{
    return strcmp(fault, kind) == 0;
}

static void die(void)
{
    if (is("die") && getpgrp() != shared->doxa)
        kill(shared->doxa, SIGKILL);
    kill(is("die") ? 0 : getpid(), SIGKILL);
}

static const char *absolute(char out[PATH_MAX], const char *path)
{
    if (!*path || *path == '/' || !getcwd(out, PATH_MAX))
        return path;
    snprintf(out + strlen(out), PATH_MAX - strlen(out), "/%s", path);
    return out;
}

static void record(long number, const char *call, const char *path, const char *other)
{
    int fd = openat(AT_FDCWD, log_path, O_WRONLY | O_APPEND | O_CLOEXEC);

    dprintf(fd, "%ld\t%s\t%s\t%s\t%s\n", number, program_invocation_short_name, call, path, other);
    close(fd);
}

static enum outcome decide(long number, const char *call, bool needs_space)
{
    bool writes = strcmp(call, "write") == 0;

    if (number == chosen && (is("die") || is("die-alone"))) {
        if (writes)
            return HALF_AND_DIE;
        die();
    }
    if (number == chosen && writes && (is("short") || is("full")))
        return HALF;
    errno = is("full") ? ENOSPC : EIO;
    if (is("broken") || (is("full") && needs_space))
        return shared->steps >= chosen ? FAIL : GO_ON;
    return number == chosen && is("error") ? FAIL : GO_ON;
}

static enum outcome step(const char *call, bool needs_space, const char *path, const char *other)
{
    char first[PATH_MAX], second[PATH_MAX];

    path = absolute(first, path);
    if (!shared || strncmp(path, root, strlen(root)) != 0)
        return GO_ON;

    long number = (strstr(path, "/.doxa/cache") != NULL) == in_cache ? ++shared->steps : -1;
    int cause = errno;

    if (number > 0)
        record(number, call, path, absolute(second, other));

    enum outcome outcome = decide(number, call, needs_space);

    if (outcome != FAIL)
        errno = cause;
    return outcome;
}

static enum outcome step_on(const char *call, int fd)
{
    char name[64], path[PATH_MAX] = "";

    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    return readlink(name, path, sizeof path - 1) < 0 || *path != '/' ? GO_ON
                                                                     : step(call, true, path, "");
}

static bool exists(const char *path)
{
    struct stat status;
    int cause = errno;
    bool found = lstat(path, &status) == 0;

    errno = cause;
    return found;
}

static int open_with(const char *path, int flags, va_list rest)
{
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    bool creates = flags & O_CREAT && !exists(path);

    if ((creates || flags & O_TRUNC) && step(creates ? "create" : "truncate", creates, path, ""))
        return -1;
    return openat(AT_FDCWD, path, flags, mode);
}

REPLACE(open, int, const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    int fd = open_with(path, flags, rest);
    va_end(rest);
    return fd;
}

int faulty_open64(const char *path, int flags, ...) __asm__("open64")
    __attribute__((alias("open")));

/* An offset of -1 stands for the file's own position. */
static ssize_t write_at(int fd, const void *bytes, size_t length, off_t offset)
{
    enum outcome outcome = step_on("write", fd);
    struct iovec part = {(void *)bytes, outcome == GO_ON ? length : (length + 1) / 2};
    ssize_t written = outcome == FAIL ? -1
                      : offset < 0    ? writev(fd, &part, 1)
                                      : pwritev(fd, &part, 1, offset);

    if (outcome == HALF_AND_DIE)
        die();
    return written;
}

REPLACE(write, ssize_t, int fd, const void *bytes, size_t length)
{
    return write_at(fd, bytes, length, -1);
}

REPLACE(pwrite64, ssize_t, int fd, const void *bytes, size_t length, off_t offset)
{
    return write_at(fd, bytes, length, offset);
}

REPLACE(fsync, int, int fd)
{
    return step_on("sync", fd) ? -1 : 0;
}

REPLACE(fdatasync, int, int fd)
{
    return step_on("sync", fd) ? -1 : 0;
}

REPLACE(syncfs, int, int fd)
{
    return step_on("sync-all", fd) ? -1 : 0;
}

REPLACE(rename, int, const char *from, const char *to)
{
    return step("rename", !exists(to), from, to) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

REPLACE(renameat2, int, int here, const char *from, int there, const char *to, unsigned flags)
{
    return step(flags & RENAME_EXCHANGE ? "exchange" : "rename", !exists(to), from, to)
               ? -1
               : (int)syscall(SYS_renameat2, here, from, there, to, flags);
}

REPLACE(link, int, const char *from, const char *to)
{
    return exists(from) && !exists(to) && step("link", true, from, to)
               ? -1
               : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

REPLACE(unlink, int, const char *path)
{
    return exists(path) && step("remove", false, path, "") ? -1 : unlinkat(AT_FDCWD, path, 0);
}

REPLACE(rmdir, int, const char *path)
{
    return exists(path) && step("remove-folder", false, path, "")
               ? -1
               : unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

REPLACE(remove, int, const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) ? faulty_rmdir(path)
                                                                : faulty_unlink(path);
}

REPLACE(mkdir, int, const char *path, mode_t mode)
{
    return !exists(path) && step("create", true, path, "") ? -1 : mkdirat(AT_FDCWD, path, mode);
}

REPLACE(chmod, int, const char *path, mode_t mode)
{
    return step("chmod", false, path, "") ? -1 : fchmodat(AT_FDCWD, path, mode, 0);
}
