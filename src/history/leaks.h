/* Secrets that are about to enter git's history, or to leave this machine with it. txn_commit and
 * remote_push both ask here, and every commit and push of doxa's goes through those two. */
#pragma once

#include "base/text.h"
#include "history/repository.h"

/* Marks a commit whose secrets the user asked for, so that pushing it needs no second consent. */
#define TRAILER_SECRETS "Doxa-Secrets: "

struct leak {
    const char *path;
    size_t line;       /* 0 if it is the file's name that gives it away */
    const char *kind;  /* such as "a GitHub token" */
    struct span value; /* empty for line 0 */
};

struct leaks {
    ARRAY_OF(struct leak);
};

/* Adds the secrets in one version of a file. A file that is named like a store of secrets, and is
 * not markdown, counts as one whatever it holds. */
void leaks_find(struct leaks *leaks, struct arena *arena, const char *path, struct span bytes);
/* Drops those that an earlier version of the file at `path` holds already. */
void leaks_drop_known(struct leaks *leaks, struct arena *arena, const char *path,
                      struct span earlier);
/* Returns "a.md:3 looks like it holds a password", with more lines in the same sentence. */
const char *leaks_describe(struct arena *arena, const struct leaks *leaks);

/* Fails, naming the lines, if one of the `commits` adds a secret that `known` (a commit that the
 * remote has, or NULL) does not hold in that file. */
struct error *leaks_refuse_outgoing(git_repository *repository, const struct strings *commits,
                                    const char *known);
