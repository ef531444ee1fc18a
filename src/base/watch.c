#include "base/watch.h"

#include "base/system.h"

#ifdef SYSTEM_LINUX

#include "base/map.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A write through a mapping is heard of only when the file is closed. */
static const uint32_t EVENTS = IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE |
                               IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF;

#define ZFS_MAGIC 0x2fc12fc1
#define BCACHEFS_MAGIC 0xca451a4e

struct watch {
    int fd;
    bool given_up;
    struct arena *arena; /* since the last reset */
    struct map labels;   /* by the number of the watch */
};

static void give_up(struct watch *watch)
{
    if (watch->fd >= 0)
        close(watch->fd);
    watch->fd = -1;
    watch->given_up = true;
}

static void release(void *resource)
{
    struct watch *watch = resource;

    give_up(watch);
    arena_free(watch->arena);
}

struct watch *watch_new(struct arena *arena)
{
    struct watch *watch = arena_alloc(arena, sizeof *watch);

    *watch = (struct watch){.fd = -1, .arena = arena_new()};
    arena_defer(arena, release, watch);
    return watch;
}

/* The kernel tells only of changes made through it: not of those from another machine, from the
 * host of a virtual one, or from behind FUSE. */
static bool is_local(const struct statfs *system)
{
    static const uint32_t local[] = {
        EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
        TMPFS_MAGIC,      ZFS_MAGIC,       BCACHEFS_MAGIC,    OVERLAYFS_SUPER_MAGIC,
    };

    for (size_t i = 0; i < COUNT_OF(local); i++)
        if ((uint32_t)system->f_type == local[i])
            return true;
    return false;
}

static const char *label_of(const struct watch *watch, int number)
{
    char key[16];

    snprintf(key, sizeof key, "%d", number);
    return map_get(&watch->labels, key);
}

bool watch_add(struct watch *watch, const char *folder, const char *label)
{
    struct statfs system;

    if (watch->fd < 0 && !watch->given_up)
        watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

    int number = inotify_add_watch(watch->fd, folder, EVENTS | IN_ONLYDIR | IN_EXCL_UNLINK);

    /* Its parent will tell when it is back, or can be read. */
    if (number < 0 && (errno == ENOENT || errno == ENOTDIR || errno == EACCES))
        return true;
    /* One folder under two names has one number, and so only one of the names would be heard. */
    if (number < 0 || (statfs(folder, &system) == 0 && !is_local(&system)) ||
        (label_of(watch, number) && strcmp(label_of(watch, number), label) != 0)) {
        give_up(watch);
        return false;
    }
    map_put(&watch->labels, watch->arena, arena_printf(watch->arena, "%d", number),
            arena_strdup(watch->arena, label));
    return true;
}

/* The kernel's watches stay: most are about to be added again, and the rest go when next heard. */
void watch_reset(struct watch *watch)
{
    arena_free(watch->arena);
    watch->arena = arena_new();
    watch->labels = (struct map){0};
}

static enum watch_news news_of(const struct inotify_event *event)
{
    if (!event->len)
        return WATCH_LOST_TRACK;
    if (!(event->mask & IN_ISDIR))
        return WATCH_FILE;
    return event->mask & (IN_CREATE | IN_MOVED_TO) ? WATCH_NEW_FOLDER : WATCH_FOLDER;
}

static void tell(const struct watch *watch, const struct inotify_event *event,
                 watch_listener *listen, void *context)
{
    const char *label = label_of(watch, event->wd);

    if (label || event->mask & IN_Q_OVERFLOW)
        listen(context, news_of(event), label, event->len ? event->name : NULL);
    else
        inotify_rm_watch(watch->fd, event->wd);
}

void watch_drain(struct watch *watch, watch_listener *listen, void *context)
{
    /* More than the kernel queues, so that only a writer that never rests can reach it. */
    enum { BLOCK = 16384, MOST_BLOCKS = 512 };
    alignas(struct inotify_event) char block[BLOCK];

    for (int blocks = 0; blocks < MOST_BLOCKS; blocks++) {
        ssize_t length = read(watch->fd, block, sizeof block);

        if (length < 0 && errno == EAGAIN)
            return;
        if (length <= 0)
            break;
        for (size_t at = 0; at < (size_t)length;) {
            const struct inotify_event *event = (const struct inotify_event *)(block + at);

            tell(watch, event, listen, context);
            at += sizeof *event + event->len;
        }
    }
    listen(context, WATCH_LOST_TRACK, NULL, NULL);
}

#else

struct watch *watch_new(struct arena *arena)
{
    (void)arena;
    return NULL;
}

bool watch_add(struct watch *watch, const char *folder, const char *label)
{
    (void)watch, (void)folder, (void)label;
    return false;
}

void watch_reset(struct watch *watch)
{
    (void)watch;
}

void watch_drain(struct watch *watch, watch_listener *listen, void *context)
{
    (void)watch;
    listen(context, WATCH_LOST_TRACK, NULL, NULL);
}

#endif
