#include "history/git_marker.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/system.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MARKER_PREFIX "vigil-"

/* Git may have gone on for a while after the last pulse. A live git that we cannot see, as from
 * within a container, holds most of its locks for an instant. */
enum { AFTER_LAST_PULSE_MS = 10000, INSTANT_MS = 500 };

static const char *state_folder(struct arena *arena, git_repository *repository)
{
    return path_join(arena, git_repository_path(repository), "doxa");
}

struct error *git_marker_begin(struct git_marker *out, struct arena *arena,
                               git_repository *repository)
{
    static atomic_uint count;
    const char *folder = state_folder(arena, repository);
    const char *path = arena_printf(arena, "%s/" MARKER_PREFIX "%ld-%lld-%u", folder,
                                    (long)getpid(), (long long)clock_elapsed_ms(), count++);
    struct error *err = folder_make(folder);
    struct stat status;

    *out = (struct git_marker){0};
    if (err)
        return err;
    if ((out->fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) < 0)
        return error_errno("cannot create %s", path);
    flock(out->fd, LOCK_EX | LOCK_NB);
    out->path = path;
    if (fstat(out->fd, &status) == 0)
        out->began = status.st_mtim;
    return NULL;
}

/* This moves the time of the last change, and keeps that of the last write. */
void git_marker_pulse(void *context)
{
    const struct git_marker *git_marker = context;

    if (git_marker->path)
        futimens(git_marker->fd,
                 (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}});
}

bool git_marker_end(struct git_marker *git_marker, bool tidily)
{
    if (!git_marker->path)
        return true;
    git_marker_pulse(git_marker);
    tidily = tidily && unlink(git_marker->path) == 0;
    close(git_marker->fd);
    git_marker->path = NULL;
    return tidily;
}

static int64_t milliseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static int64_t now_on(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return milliseconds(now);
}

static int64_t machine_started(void)
{
#ifdef SYSTEM_LINUX
    return now_on(CLOCK_REALTIME) - now_on(CLOCK_BOOTTIME);
#else
    return 0;
#endif
}

/* Git moves to the top of the work tree, and keeps some of its locks without an open descriptor. */
static bool git_is_at_work(struct arena *arena, git_repository *repository)
{
    struct strings processes = {0};

#ifdef SYSTEM_LINUX
    error_free(folder_list(&processes, arena, "/proc"));
#endif
    ARRAY_EACH (process, &processes) {
        struct span name = {0};

        if (is_digit(**process))
            error_free(
                file_read(&name, arena, arena_printf(arena, "/proc/%s/comm", *process), KIB));

        const char *folder = span_starts_with(name, "git\n") || span_starts_with(name, "git-")
                                 ? path_real(arena, arena_printf(arena, "/proc/%s/cwd", *process))
                                 : NULL;

        if (folder &&
            (text_equal(folder, repository_folder(arena, repository)) ||
             path_within(folder, path_normalize(arena, git_repository_commondir(repository)))))
            return true;
    }
    return false;
}

enum git_marker_place { AT_TOP, AMONG_REFS, AMONG_OBJECTS };

struct leftover {
    const char *path;
    struct stat status;
};

struct git_marker_sweep {
    struct arena *arena;
    int64_t from, until;
    ARRAY_OF(struct leftover);
};

/* A branch may have any name that does not end in ".lock". */
static bool is_lock_or_draft(const char *name, enum git_marker_place place)
{
    return text_ends_with(name, ".lock") ||
           (place == AT_TOP &&
            (text_equal(name, "packed-refs.new") || text_equal(name, "gc.pid"))) ||
           (place == AMONG_OBJECTS &&
            (text_starts_with(name, "tmp_") || text_starts_with(name, ".tmp-")));
}

static void find_leftovers(struct git_marker_sweep *sweep, const char *folder,
                           enum git_marker_place place)
{
    struct strings names;
    struct stat status;

    error_free(folder_list(&names, sweep->arena, folder));
    ARRAY_EACH (name, &names) {
        const char *path = path_join(sweep->arena, folder, *name);

        if (lstat(path, &status) < 0)
            continue;
        if (S_ISDIR(status.st_mode) && place != AT_TOP && !is_lock_or_draft(*name, place))
            find_leftovers(sweep, path, place);
        if (S_ISREG(status.st_mode) && is_lock_or_draft(*name, place) &&
            milliseconds(status.st_mtim) >= sweep->from &&
            milliseconds(status.st_mtim) <= sweep->until)
            ARRAY_PUSH(sweep->arena, sweep, (struct leftover){path, status});
    }
}

/* False if it is still there, as it was. */
static bool remove_if_it_stays(const struct leftover *leftover)
{
    int64_t made = milliseconds(leftover->status.st_mtim), age = now_on(CLOCK_REALTIME) - made;
    struct stat later;

    if (age < INSTANT_MS)
        clock_sleep_ms(age > 0 ? INSTANT_MS - age : INSTANT_MS);
    return lstat(leftover->path, &later) < 0 || later.st_ino != leftover->status.st_ino ||
           milliseconds(later.st_mtim) != made || unlink(leftover->path) == 0;
}

static bool sweep_after(struct arena *arena, git_repository *repository,
                        const struct stat *git_marker)
{
    const char *common = git_repository_commondir(repository);
    struct git_marker_sweep sweep = {arena, milliseconds(git_marker->st_mtim),
                                     .until =
                                         milliseconds(git_marker->st_ctim) + AFTER_LAST_PULSE_MS};
    bool swept = true;

    /* A power cut loses the last pulses, but nothing from before it is alive. */
    if (sweep.until < machine_started())
        sweep.until = machine_started();
    find_leftovers(&sweep, common, AT_TOP);
    if (git_repository_is_worktree(repository))
        find_leftovers(&sweep, git_repository_path(repository), AT_TOP);
    find_leftovers(&sweep, path_join(arena, common, "refs"), AMONG_REFS);
    find_leftovers(&sweep, path_join(arena, common, "reftable"), AMONG_REFS);
    find_leftovers(&sweep, path_join(arena, common, "logs"), AMONG_REFS);
    find_leftovers(&sweep, path_join(arena, common, "objects"), AMONG_OBJECTS);
    if (sweep.count && git_is_at_work(arena, repository))
        return false;
    ARRAY_EACH (leftover, &sweep)
        swept &= remove_if_it_stays(leftover);
    return swept;
}

void git_marker_sweep(git_repository *repository)
{
    struct arena *arena = arena_new();
    const char *folder = state_folder(arena, repository);
    struct strings names;
    struct stat status;

    error_free(folder_list(&names, arena, folder));
    ARRAY_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);
        int fd = text_starts_with(*name, MARKER_PREFIX) ? open(path, O_RDWR | O_CLOEXEC) : -1;

        if (fd < 0)
            continue;
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &status) == 0 && status.st_nlink &&
            sweep_after(arena, repository, &status))
            unlink(path);
        close(fd);
    }
    arena_free(arena);
}
