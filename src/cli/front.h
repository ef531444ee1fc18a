/* From the program's arguments to its exit code. */
#pragma once

#include "cli/command.h"

#define DOXA_VERSION "0.2.0"

struct front {
    const struct command *const *commands; /* ends in NULL */
    /* The light program gives what it cannot do to the full one. It returns only on failure. */
    struct error *(*hand_over)(struct arena *arena, char **argv);
    /* The full program settles a write that a crash left. */
    struct error *(*recover)(struct vault *vault);
    /* Called after a command has made a commit. It may be NULL. */
    void (*after_commit)(struct vault *vault);
};

/* Settles a write that a crash left. The light program hands the call over for that, and for a
 * vault that needs a server, and then returns only on failure. */
struct error *front_prepare(const struct call *call, struct vault *vault);

int front_main(const struct front *front, int argc, char **argv);
