#include "history/changes.h"

#include "base/path.h"

#include <string.h>

enum { CACHED_TREE_BYTES = 1024 * 1024, DEPTH_LIMIT = 256 };

struct changes_walk {
    git_repository *repository;
    const struct changes_visitor *visitor;
    const git_commit *commit;
    struct buffer path;
    size_t depth;
};

static struct error *compare_trees(struct changes_walk *walk, const git_oid *before,
                                   const git_oid *after);

static struct error *compare_entries(struct changes_walk *walk, const git_tree_entry *before,
                                     const git_tree_entry *after)
{
    const git_tree_entry *either = before ? before : after;
    const char *within = walk->visitor->within;
    size_t length = walk->path.length;
    struct error *err = NULL;

    if (length)
        buffer_add_char(&walk->path, '/');
    buffer_add_text(&walk->path, git_tree_entry_name(either));

    struct tree_change change = {.commit = walk->commit,
                                 .path = walk->path.data,
                                 .folder = git_tree_entry_type(either) == GIT_OBJECT_TREE,
                                 .before = before ? git_tree_entry_id(before) : NULL,
                                 .after = after ? git_tree_entry_id(after) : NULL};
    bool wanted = path_within(change.path, within) != NULL;

    if (wanted && !(change.folder && before && after))
        walk->visitor->change(walk->visitor->context, &change);
    if (change.folder && (wanted || path_within(within, change.path)) && walk->depth < DEPTH_LIMIT)
        err = compare_trees(walk, change.before, change.after);
    buffer_truncate(&walk->path, length);
    return err;
}

static const git_tree_entry *entry_at(const git_tree *tree, size_t index)
{
    return tree ? git_tree_entry_byindex(tree, index) : NULL;
}

static struct error *compare_trees(struct changes_walk *walk, const git_oid *before,
                                   const git_oid *after)
{
    git_tree *old_tree = NULL, *new_tree = NULL;
    struct error *err = NULL;

    if ((before && git_tree_lookup(&old_tree, walk->repository, before) < 0) ||
        (after && git_tree_lookup(&new_tree, walk->repository, after) < 0))
        err = repository_error("cannot read the history");
    walk->depth++;
    for (size_t i = 0, j = 0; !err && (entry_at(old_tree, i) || entry_at(new_tree, j));) {
        const git_tree_entry *old = entry_at(old_tree, i), *new = entry_at(new_tree, j);
        int order = !new ? -1 : !old ? 1 : git_tree_entry_cmp(old, new);

        if (order || !git_oid_equal(git_tree_entry_id(old), git_tree_entry_id(new)))
            err = compare_entries(walk, order <= 0 ? old : NULL, order >= 0 ? new : NULL);
        i += order <= 0;
        j += order >= 0;
    }
    walk->depth--;
    git_tree_free(old_tree);
    git_tree_free(new_tree);
    return err;
}

static struct error *visit_commit(git_repository *repository, const git_commit *parent,
                                  const git_commit *commit, const struct changes_visitor *visitor)
{
    struct arena *scratch = arena_new();
    struct changes_walk walk = {repository, visitor, commit, buffer_new(scratch), 0};
    struct error *err = compare_trees(&walk, parent ? git_commit_tree_id(parent) : NULL,
                                      git_commit_tree_id(commit));

    arena_free(scratch);
    return err;
}

/* `commit` is freed. */
static struct error *walk_from(git_repository *repository, git_commit *commit,
                               const struct changes_visitor *visitor, bool only_one)
{
    struct error *err = NULL;

    for (bool more = true; commit && more && !err;) {
        git_commit *parent = NULL;

        if (git_commit_parentcount(commit) ? git_commit_parent(&parent, commit, 0) < 0
                                           : git_repository_is_shallow(repository) == 1)
            break;
        err = visit_commit(repository, parent, commit, visitor);
        more = !only_one && (!visitor->go_on || visitor->go_on(visitor->context, commit));
        git_commit_free(commit);
        commit = parent;
    }
    git_commit_free(commit);
    return err;
}

struct error *changes_walk(git_repository *repository, const struct changes_visitor *visitor)
{
    struct arena *scratch = arena_new();
    git_commit *head, *start = NULL;
    struct error *err = repository_head(&head, scratch, repository);

    /* Each tree is needed twice running, and hashing it again would take most of the time. */
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)CACHED_TREE_BYTES);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    if (!err && head && git_commit_dup(&start, head) == 0)
        err = walk_from(repository, start, visitor, false);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 1);
    arena_free(scratch);
    return err;
}

struct error *changes_walk_commit(git_repository *repository, const git_oid *id,
                                  const struct changes_visitor *visitor)
{
    git_commit *commit;

    if (git_commit_lookup(&commit, repository, id) < 0)
        return repository_error("cannot read the history");
    return walk_from(repository, commit, visitor, true);
}

struct error *changes_walk_head(git_repository *repository, const struct changes_visitor *visitor)
{
    struct arena *scratch = arena_new();
    git_commit *head;
    struct error *err = repository_head(&head, scratch, repository);

    if (!err && head)
        err = visit_commit(repository, NULL, head, visitor);
    arena_free(scratch);
    return err;
}
