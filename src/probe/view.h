/* A root as a sandboxed command sees it: no memory, no git directory, no pipes or sockets, likely
 * secrets unreadable, and secret-looking values masked before the command can re-encode them. */
#pragma once

#include "probe/prober.h"

/* Appends bubblewrap's options for mounting that view, read-only, at the root's own path. */
struct error *view_mount(struct strings *options, struct arena *arena, struct prober *prober,
                         const struct root *root);
