/* The orders in which commits are visited. */
#include "history/past.h"

#include "history/git_command.h"

struct error *past_each_commit_from(git_repository *repository, const char *start,
                                    commit_visitor *visit, void *context)
{
    struct arena *scratch = arena_new();
    git_commit *commit;
    struct error *err = start ? repository_resolve(&commit, scratch, repository, start)
                              : repository_head(&commit, scratch, repository);

    for (bool done = false;
         !err && commit && !(err = visit(&done, scratch, commit, context)) && !done;) {
        struct arena *next = arena_new();

        commit = repository_parent(next, commit);
        arena_free(scratch);
        scratch = next;
    }
    arena_free(scratch);
    return err;
}

struct error *past_each_commit(git_repository *repository, commit_visitor *visit, void *context)
{
    return past_each_commit_from(repository, NULL, visit, context);
}

struct change_walk {
    commit_visitor *visit;
    void *context;
};

/* libgit2 1.5 cannot sort the commits of a shallow clone, so git does. `range` is for rev-list. */
static struct error *visit_range(git_repository *repository, struct arena *arena, const char *range,
                                 const struct change_walk *walk)
{
    struct span ids = {0}, id;
    struct error *err = gitcli_ask(&ids, arena, repository,
                                   process_arguments(arena, "git", "rev-list", "--date-order",
                                                     "--no-merges", range, "--", NULL));

    for (bool done = false; !err && !done && span_next_line(&id, &ids);) {
        struct arena *scratch = arena_new();
        git_commit *commit;

        if (!(err = repository_resolve(&commit, scratch, repository, span_copy(scratch, id))))
            err = walk->visit(&done, scratch, commit, walk->context);
        arena_free(scratch);
    }
    return err;
}

struct error *past_each_merged(struct arena *arena, const git_commit *merge, commit_visitor *visit,
                               void *context)
{
    const char *id = repository_format_id(arena, git_commit_id(merge));

    /* A shallow clone may end here. */
    if (git_commit_parentcount(merge) < 2 || !repository_parent(arena, merge))
        return NULL;
    return visit_range(git_commit_owner(merge), arena, arena_printf(arena, "%s^..%s", id, id),
                       &(struct change_walk){visit, context});
}

static struct error *visit_change(bool *done, struct arena *scratch, const git_commit *commit,
                                  void *context)
{
    const struct change_walk *walk = context;

    if (git_commit_parentcount(commit) < 2)
        return walk->visit(done, scratch, commit, walk->context);
    *done = true;
    return visit_range(git_commit_owner(commit), scratch,
                       repository_format_id(scratch, git_commit_id(commit)), walk);
}

struct error *past_each_change(git_repository *repository, commit_visitor *visit, void *context)
{
    return past_each_commit(repository, visit_change, &(struct change_walk){visit, context});
}

bool past_made_here(struct map *out, struct arena *arena, git_repository *repository)
{
    const char *branch = repository_branch(arena, repository);
    bool has_synced = false;

    *out = (struct map){0};
    if (!branch)
        return false;

    struct reflog log =
        gitcli_reflog(arena, repository, arena_printf(arena, "refs/heads/%s", branch));

    ARRAY_EACH (entry, &log) {
        if (text_equal(entry->message, "doxa: sync"))
            has_synced = true;
        else if (text_starts_with(entry->message, "doxa: ") ||
                 text_starts_with(entry->message, "commit"))
            map_put(out, arena, entry->commit, arena);
    }
    return has_synced;
}
