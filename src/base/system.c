#include "base/system.h"

#include "base/path.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#ifdef SYSTEM_LINUX
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#ifdef SYS_openat2
#include <linux/openat2.h>
#endif
#endif

/* Closing each of a billion possible descriptors would take minutes. */
enum { MOST_DESCRIPTORS_CLOSED = 4096 };

static const char *invocation;

#ifdef SYSTEM_LINUX

int system_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC);
}

int system_nameless_file(void)
{
    return memfd_create("doxa", MFD_CLOEXEC);
}

int system_open_folder(const char *path)
{
    return open(path, O_PATH | O_CLOEXEC);
}

int system_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

int system_accept(int listener)
{
    return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
}

void system_die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

#else

/* Another thread may fork before the flag is set, but our children close what they are not given.
 */
static int closing_on_exec(int fd)
{
    if (fd >= 0)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    return fd;
}

int system_pipe(int ends[2])
{
    if (pipe(ends) < 0)
        return -1;
    closing_on_exec(ends[0]);
    closing_on_exec(ends[1]);
    return 0;
}

int system_nameless_file(void)
{
    FILE *file = tmpfile();
    int fd = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;

    if (file)
        fclose(file);
    return fd;
}

int system_open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int system_socket(void)
{
    return closing_on_exec(socket(AF_UNIX, SOCK_STREAM, 0));
}

int system_accept(int listener)
{
    return closing_on_exec(accept(listener, NULL, NULL));
}

void system_die_with_parent(void)
{
}

#endif

/* The rest may be missing from an older Linux, or be forbidden in a container, too. */

int system_open_without_links(const char *path, int flags)
{
    flags |= O_NOFOLLOW | O_CLOEXEC;
#if defined(SYSTEM_LINUX) && defined(SYS_openat2)
    struct open_how how = {.flags = (unsigned)flags, .resolve = RESOLVE_NO_SYMLINKS};
    int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);

    if (fd >= 0 || (errno != ENOSYS && errno != EPERM))
        return fd;
#endif
    return open(path, flags);
}

void system_close_from(int first)
{
#if defined(SYSTEM_LINUX) && defined(SYS_close_range)
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    for (int fd = first; fd < MOST_DESCRIPTORS_CLOSED; fd++)
        close(fd);
}

int system_exit_descriptor(pid_t child)
{
#if defined(SYSTEM_LINUX) && defined(SYS_pidfd_open)
    return (int)syscall(SYS_pidfd_open, child, 0);
#else
    (void)child;
    errno = ENOSYS;
    return -1;
#endif
}

size_t system_processors(void)
{
#ifdef SYSTEM_LINUX
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);

    return online > 0 ? (size_t)online : 1;
}

void system_note_invocation(const char *name)
{
    invocation = name;
}

char *system_own_program(struct arena *arena)
{
#ifdef SYSTEM_LINUX
    char *told = path_real(arena, "/proc/self/exe");

    if (told)
        return told;
#endif
    const char *found = invocation ? process_find(arena, invocation) : NULL;

    return found ? path_real(arena, found) : NULL;
}

void system_spare_address_space(void)
{
#if defined(SYSTEM_LINUX) && defined(M_ARENA_MAX)
    struct rlimit cap;

    if (getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
#endif
}

void system_return_memory(void)
{
#if defined(SYSTEM_LINUX) && defined(__GLIBC__)
    malloc_trim(0);
#endif
}
