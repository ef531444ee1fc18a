#include "sync/checks.h"

#include "base/path.h"
#include "history/merging.h"
#include "history/stored.h"

struct error *sync_check_settings(const struct remote *remote, const char *commit,
                                  const char *whose, bool required)
{
    struct arena *arena = remote->arena;
    const char *path = path_join(arena, vault_prefix(remote->vault), VAULT_CONFIG);
    struct settings settings;
    struct span bytes;
    git_tree *tree;
    json_t *all;
    struct error *err;

    if ((err = repository_tree_of(&tree, arena, remote->repository, commit)) ||
        (err = stored_read(&bytes, arena, remote->repository, path, stored_find(tree, path))))
        return err;
    if (!bytes.data)
        return required ? error_new(ERROR_SYSTEM, "%s has been deleted on %s; restore it there",
                                    path, remote->name)
                        : NULL;
    if ((err = settings_parse_file(&all, arena, path, bytes)) ||
        (err = settings_read(&settings, arena, all)))
        err->kind = ERROR_SYSTEM;
    return error_context(err, "%s", whose);
}

struct error *sync_check_histories(const struct remote *remote, const char *ours,
                                   const char *theirs, const char *shared)
{
    struct strings bases;
    struct error *err;

    if (!theirs || !ours || remote_is_within(remote, ours, theirs))
        return NULL;

    bool kept_here = remote_is_within(remote, shared, ours);

    if (kept_here != remote_is_within(remote, shared, theirs))
        return error_new(
            ERROR_SYSTEM,
            "the history %s %s has been rewritten since the last sync, and syncing would "
            "bring back what was taken out; %s, or use --join",
            kept_here ? "on" : "that was shared with", remote->name,
            kept_here ? "clone it afresh" : "push it with 'git push --force'");
    if ((err = merging_find_bases(&bases, remote->arena, remote->repository, ours, theirs)) ||
        bases.count)
        return err;
    return error_new(ERROR_SYSTEM,
                     "this vault and %s have no history in common; check 'git remote -v', and use "
                     "--join to make one vault of the two",
                     remote->name);
}

struct error *sync_check_outgoing(const struct remote *remote, const char *ours, const char *theirs)
{
    const struct vault *vault = remote->vault;
    struct strings paths;

    if (!ours || (!*vault_prefix(vault) && !vault->settings.include.count))
        return NULL;

    struct error *err = remote_list_changed(&paths, remote, ours, theirs);

    ARRAY_EACH (path, &paths) {
        const char *own = path_within(*path, vault_prefix(vault));

        if (!own || (vault->settings.include.count && !vault_owns(vault, own)))
            return error_new(ERROR_INPUT,
                             "commits that %s lacks change %s, which is not the vault's; push them "
                             "yourself with git, and sync again",
                             remote->name, *path);
    }
    return err;
}
