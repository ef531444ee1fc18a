/* Within sync/: what makes a sync refuse to merge or to push. Commits are named by their full ids.
 * `ours` is NULL before the first commit, and `theirs` while the remote is empty. */
#pragma once

#include "history/remote.h"

/* Refuses a commit whose settings this doxa cannot read, since they would stop every command. The
 * message starts with `whose`. Unless they are `required`, a commit may have no settings. */
struct error *sync_check_settings(const struct remote *remote, const char *commit,
                                  const char *whose, bool required);

/* Refuses unrelated histories, and one that has been rewritten since the `shared` commit, which may
 * be NULL. After a purge the user cleans git's history, and a merge would put the old one back. */
struct error *sync_check_histories(const struct remote *remote, const char *ours,
                                   const char *theirs, const char *shared);

/* Where the vault is only a part of its repository, refuses to push changes to the rest. Those are
 * the user's to publish. */
struct error *sync_check_outgoing(const struct remote *remote, const char *ours,
                                  const char *theirs);
