/* What git knows of a checked file: where it or its symbol moved to, and when it really changed. */
#include "base/clock.h"
#include "base/path.h"
#include "history/changes.h"
#include "probe/check_kinds.h"

enum { MOST_MOVES = 8, MOST_RENAME_CANDIDATES = 2000 };

struct tracked_file {
    struct arena *arena;
    git_repository *repository;
    const char *prefix; /* of the root, within the work tree */
    const char *path;   /* within the work tree */
    int64_t deadline;
    /* The newest commit that touched it, once `find_last_change` has found one. */
    bool has_change;
    git_oid commit;
    int64_t committed_at;
};

/* False outside a repository. */
static bool open_tracked(struct tracked_file *out, struct arena *arena, const struct place *place)
{
    *out =
        (struct tracked_file){.arena = arena, .deadline = clock_elapsed_ms() + WORLD_TIME_LIMIT_MS};
    if (error_failed(repository_open(&out->repository, arena, place->root->folder)))
        return false;
    out->prefix = path_within(place->root->folder, repository_folder(arena, out->repository));
    if (out->prefix)
        out->path = path_join(arena, out->prefix, place->path);
    return out->prefix != NULL;
}

static void note_change(void *context, const struct tree_change *change)
{
    struct tracked_file *file = context;

    file->has_change = true;
    file->commit = *git_commit_id(change->commit);
    file->committed_at = git_commit_time(change->commit);
}

static bool needs_older(void *context, const git_commit *commit)
{
    const struct tracked_file *file = context;

    (void)commit;
    return !file->has_change && clock_elapsed_ms() <= file->deadline;
}

static bool find_last_change(struct tracked_file *file)
{
    const struct changes_visitor visitor = {file->path, note_change, needs_older, file};

    file->has_change = false;
    return !error_failed(changes_walk(file->repository, &visitor)) && file->has_change;
}

struct error *tracked_changed_at(int64_t *out, struct check_run *run, const struct place *place)
{
    struct tracked_file file;
    unsigned status;

    *out = place->status.st_mtime;
    if ((double)(run->world->now - *out) > run->check.most || !S_ISREG(place->status.st_mode) ||
        !open_tracked(&file, run->arena, place) ||
        git_status_file(&status, file.repository, file.path) < 0 || status != GIT_STATUS_CURRENT)
        return NULL;
    if (!find_last_change(&file))
        return probe_fail("%s is as old as its last commit, which this clone does not show",
                          place->path);
    if (file.committed_at < *out)
        *out = file.committed_at;
    return NULL;
}

/* Frees `diff`, which may be NULL. */
static const char *new_name_in(struct arena *arena, git_diff *diff, const char *path)
{
    git_diff_find_options options = {.version = GIT_DIFF_FIND_OPTIONS_VERSION,
                                     .flags = GIT_DIFF_FIND_RENAMES | GIT_DIFF_FIND_FOR_UNTRACKED,
                                     .rename_limit = MOST_RENAME_CANDIDATES};
    const char *found = NULL;

    if (diff && git_diff_find_similar(diff, &options) == 0) {
        for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
            const git_diff_delta *delta = git_diff_get_delta(diff, i);

            if (delta->status == GIT_DELTA_RENAMED && text_equal(delta->old_file.path, path))
                found = arena_strdup(arena, delta->new_file.path);
        }
    }
    git_diff_free(diff);
    return found;
}

const char *tracked_renamed_by(struct arena *arena, const git_commit *commit, const char *path)
{
    git_tree *before, *after;
    git_diff *diff = NULL;

    if (!error_failed(repository_tree(&after, arena, commit)) &&
        !error_failed(repository_tree(&before, arena, repository_parent(arena, commit))))
        git_diff_tree_to_tree(&diff, git_commit_owner(commit), before, after, NULL);
    return new_name_in(arena, diff, path);
}

/* A file that a sparse or partial clone leaves out looks deleted, and comparing its content with
 * the new files' would fail. Returning 1 keeps it out of the diff. `context` is the object
 * database. */
static int skip_if_not_stored(const git_diff *diff, const git_diff_delta *delta,
                              const char *pathspec, void *context)
{
    (void)diff;
    (void)pathspec;
    return delta->status == GIT_DELTA_DELETED && !git_odb_exists(context, &delta->old_file.id);
}

static const char *renamed_in_work_tree(const struct tracked_file *file, git_tree *head)
{
    git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                .flags =
                                    GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS,
                                .notify_cb = skip_if_not_stored};
    git_diff *diff = NULL;
    git_odb *objects;

    if (git_repository_odb(&objects, file->repository) < 0)
        return NULL;
    options.payload = objects;
    git_diff_tree_to_workdir_with_index(&diff, file->repository, head, &options);
    git_odb_free(objects);
    return new_name_in(file->arena, diff, file->path);
}

/* If the head still has the file, it was moved by work that is not committed yet. */
static const char *renamed_to(struct tracked_file *file)
{
    git_tree *head;
    git_commit *commit;
    struct span stored;

    if (error_failed(repository_tree_of(&head, file->arena, file->repository, "HEAD")) ||
        error_failed(repository_read(&stored, file->arena, head, file->path)))
        return NULL;
    if (stored.data)
        return renamed_in_work_tree(file, head);
    if (!find_last_change(file) ||
        error_failed(repository_resolve(&commit, file->arena, file->repository,
                                        repository_format_id(file->arena, &file->commit))))
        return NULL;
    return tracked_renamed_by(file->arena, commit, file->path);
}

const char *tracked_find_moved(struct check_run *run, const struct place *gone)
{
    struct tracked_file file;

    if (!open_tracked(&file, run->arena, gone))
        return NULL;
    for (int move = 0; move < MOST_MOVES; move++) {
        file.path = renamed_to(&file);

        const char *in_root = file.path ? path_within(file.path, file.prefix) : NULL;

        if (!in_root || file_exists(path_join(run->arena, gone->root->folder, in_root)))
            return in_root;
    }
    return NULL;
}

static bool defines_symbol(struct check_run *run, const git_commit *commit, const char *path)
{
    struct arena *scratch = arena_new();
    struct span stored = {0};
    git_tree *tree;

    if (!error_failed(repository_tree(&tree, scratch, commit)))
        error_free(repository_read(&stored, scratch, tree, path));

    struct evidence_file file = {
        .arena = scratch,
        .path = path,
        .text = judge_with_line_feeds(scratch, span_of(text_valid(scratch, stored)))};
    bool defines = sites_of_symbol(&file, run->check.name).count > 0;

    arena_free(scratch);
    return defines;
}

/* The walk back to the last commit at which a file defined the check's symbol. */
struct definition_search {
    struct check_run *run;
    const struct tracked_file *file;
    const git_commit *found;
};

static void look_before_change(void *context, const struct tree_change *change)
{
    struct definition_search *search = context;
    const git_commit *parent = repository_parent(search->run->arena, change->commit);

    if (parent && defines_symbol(search->run, parent, search->file->path))
        search->found = parent;
}

static bool needs_definition(void *context, const git_commit *commit)
{
    const struct definition_search *search = context;

    (void)commit;
    return !search->found && clock_elapsed_ms() <= search->file->deadline;
}

static const git_commit *last_defining_commit(struct check_run *run,
                                              const struct tracked_file *file)
{
    struct definition_search search = {run, file, NULL};
    const struct changes_visitor visitor = {file->path, look_before_change, needs_definition,
                                            &search};
    git_commit *head;

    if (error_failed(repository_head(&head, run->arena, file->repository)) || !head)
        return NULL;
    if (defines_symbol(run, head, file->path))
        return head;
    error_free(changes_walk(file->repository, &visitor));
    return search.found;
}

struct error *tracked_had_namesake(bool *out, struct check_run *run, const char *left,
                                   const struct place *other)
{
    const struct place old_home = {.root = other->root, .path = left};
    const git_commit *commit = NULL;
    struct tracked_file file;

    if (open_tracked(&file, run->arena, &old_home))
        commit = last_defining_commit(run, &file);
    if (!commit)
        return probe_fail("%s has left %s, and git does not show whether the one in %s is the same",
                          run->check.name, left, other->path);
    *out = defines_symbol(run, commit, path_join(run->arena, file.prefix, other->path));
    return NULL;
}
