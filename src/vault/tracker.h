/* Knowing which of a vault's files may have changed, so as not to scan them all. */
#pragma once

#include "vault/scan.h"

struct tracker;

struct look {
    struct scan scan;
    bool partial;
    /* If partial: the only paths that can have changed. Any that the scan lacks is no note now. */
    struct strings examined;
};

/* It lives as long as `arena`, and watches nothing before its first look. */
struct tracker *tracker_new(struct arena *arena);

/* `state` stands for what the caller knows of the files. The look is partial only if that is what
 * tracker_settle was given after the last one, and no news has been missed since. */
struct error *tracker_look(struct look *out, struct arena *arena, struct tracker *tracker,
                           struct vault *vault, uint64_t state);
/* The caller has taken in the last look, and now has this state. */
void tracker_settle(struct tracker *tracker, uint64_t state);
