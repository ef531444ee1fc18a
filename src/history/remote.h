/* The branch of another repository that this one is kept in step with. It is reached through the
 * git program, so that the user's SSH and credential settings apply. Commits are named by their
 * ids.
 */
#pragma once

#include "history/repository.h"
#include "vault/vault.h"

struct remote {
    struct arena *arena; /* must not outlive the repository */
    const struct vault *vault;
    git_repository *repository;
    int64_t timeout_ms;  /* for each fetch or push */
    bool may_ask;        /* someone is there to type a passphrase */
    bool allows_secrets; /* the user has asked for them to be pushed */

    const char *name, *url, *branch; /* set by remote_choose */
    const char *local_branch;
};

/* The named remote; for NULL, the branch's upstream, else the only remote, else `origin`. */
struct error *remote_choose(struct remote *remote, const char *name);
/* Makes it the branch's upstream, unless that has one. */
struct error *remote_keep_as_upstream(const struct remote *remote);

/* `tip` is NULL if the remote is empty. */
struct error *remote_fetch(const char **tip, const struct remote *remote);
/* Fails if the commits that `commit` has and `known`, the remote's tip, lacks would add a secret.
 */
struct error *remote_refuse_secrets(const struct remote *remote, const char *commit,
                                    const char *known);
/* Does that, and pushes, never by force. `overtaken` is set if it failed as it does when someone
 * else pushes first. */
struct error *remote_push(bool *overtaken, const struct remote *remote, const char *commit,
                          const char *known);

/* The latest commit that both sides are known to have had, or NULL. Call it before fetching. */
struct error *remote_last_shared(const char **out, const struct remote *remote, const char *head);
struct error *remote_note_shared(const struct remote *remote, const char *commit);

/* How many commits `tip` has that `known` lacks. Either may be NULL. */
struct error *remote_count(size_t *out, const struct remote *remote, const char *tip,
                           const char *known);
/* Whether `commit` is `tip` or an ancestor of it. False for NULL, or if it is not stored here. */
bool remote_is_within(const struct remote *remote, const char *commit, const char *tip);
/* The paths, within the work tree, that those commits change. */
struct error *remote_list_changed(struct strings *out, const struct remote *remote, const char *tip,
                                  const char *known);
/* Refuses a commit without a good signature, if git is set to. */
struct error *remote_verify(const struct remote *remote, const char *tip);
