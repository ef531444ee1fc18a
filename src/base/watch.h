/* Hearing of changes in folders. On a system that has no way to, every watch is refused. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

struct watch;

enum watch_news {
    WATCH_FILE,       /* was made, written, moved or removed */
    WATCH_NEW_FOLDER, /* was made, or moved here */
    WATCH_FOLDER,     /* was removed or moved away, or its permissions changed */
    WATCH_LOST_TRACK, /* anything may have changed; there is no name */
};

typedef void watch_listener(void *context, enum watch_news news, const char *label,
                            const char *name);

/* It lasts as long as `arena`. */
struct watch *watch_new(struct arena *arena);
/* Watches what lies directly in a folder, under a label for the listener. False if changes there
 * could go unheard; then all watches are given up for good, and their quota is free again. */
bool watch_add(struct watch *watch, const char *folder, const char *label);
/* Forgets all folders, before they are added afresh. */
void watch_reset(struct watch *watch);
/* Tells of every change that was complete before this call. It never waits. */
void watch_drain(struct watch *watch, watch_listener *listen, void *context);
