#include "history/past.h"

#include "base/path.h"
#include "history/git_command.h"
#include "history/stored.h"
#include "history/txn.h"
#include "vault/shared_ledger.h"

#include <string.h>

struct comparison {
    struct changed_files *files;
    struct arena *arena;
    const struct vault *vault;
    git_repository *repository;
    const char *prefix; /* the vault's folder within the work tree */
};

static const git_oid *id_if(const git_tree_entry *entry, git_object_t type)
{
    static const git_oid none;

    return entry && git_tree_entry_type(entry) == type &&
                   git_tree_entry_filemode(entry) != GIT_FILEMODE_LINK
               ? git_tree_entry_id(entry)
               : &none;
}

static struct error *compare_trees(const struct comparison *comparison, const char *folder,
                                   const git_oid *before, const git_oid *after);

static struct error *compare_entries(const struct comparison *comparison, const char *folder,
                                     const git_tree_entry *before, const git_tree_entry *after)
{
    if (before && after && git_oid_equal(git_tree_entry_id(before), git_tree_entry_id(after)))
        return NULL;

    const char *path =
        path_join(comparison->arena, folder, git_tree_entry_name(after ? after : before));
    const char *own = path_within(path, comparison->prefix);
    struct changed_file file = {own, *id_if(before, GIT_OBJECT_BLOB),
                                *id_if(after, GIT_OBJECT_BLOB)};

    if (own && !git_oid_equal(&file.before, &file.after) && vault_owns(comparison->vault, own))
        ARRAY_PUSH(comparison->arena, comparison->files, file);
    if (!own && !path_within(comparison->prefix, path))
        return NULL;
    return compare_trees(comparison, path, id_if(before, GIT_OBJECT_TREE),
                         id_if(after, GIT_OBJECT_TREE));
}

/* libgit2's own diff reads both trees whole; this passes over every folder that is the same. */
static struct error *compare_trees(const struct comparison *comparison, const char *folder,
                                   const git_oid *before, const git_oid *after)
{
    git_tree *old = NULL, *new = NULL;
    struct error *err = NULL;

    if ((!git_oid_is_zero(before) && git_tree_lookup(&old, comparison->repository, before) < 0) ||
        (!git_oid_is_zero(after) && git_tree_lookup(&new, comparison->repository, after) < 0))
        err = repository_error("cannot read the history of %s", *folder ? folder : "the vault");
    /* Both lists are in git's order, so one pass pairs them. */
    for (size_t i = 0, k = 0; !err;) {
        const git_tree_entry *was = old ? git_tree_entry_byindex(old, i) : NULL,
                             *is = new ? git_tree_entry_byindex(new, k) : NULL;

        if (!was && !is)
            break;

        int order = !was ? 1 : !is ? -1 : git_tree_entry_cmp(was, is);

        err = compare_entries(comparison, folder, order <= 0 ? was : NULL, order >= 0 ? is : NULL);
        i += order <= 0;
        k += order >= 0;
    }
    git_tree_free(old);
    git_tree_free(new);
    return err;
}

static struct error *changed_since(struct changed_files *out, struct arena *arena,
                                   const struct vault *vault, const git_commit *parent,
                                   const git_commit *commit)
{
    const struct comparison comparison = {out, arena, vault, git_commit_owner(commit),
                                          vault_prefix(vault)};

    *out = (struct changed_files){0};
    return compare_trees(&comparison, "",
                         parent ? git_commit_tree_id(parent) : id_if(NULL, GIT_OBJECT_TREE),
                         git_commit_tree_id(commit));
}

struct error *past_changed_files(struct changed_files *out, struct arena *arena,
                                 const struct vault *vault, const git_commit *commit)
{
    return changed_since(out, arena, vault, repository_parent(arena, commit), commit);
}

struct error *past_merged_files(struct changed_files *out, struct arena *arena,
                                const struct vault *vault, const git_commit *merge)
{
    git_commit *parent = NULL;

    /* A shallow clone may lack it. */
    if (git_commit_parent(&parent, merge, 1) < 0)
        parent = NULL;

    struct error *err = changed_since(out, arena, vault, parent, merge);

    git_commit_free(parent);
    return err;
}

struct error *past_read(struct span *out, struct arena *arena, const struct vault *vault,
                        git_repository *repository, const char *path, const git_oid *blob)
{
    path = path_join(arena, vault_prefix(vault), path);
    *out = (struct span){0};
    if (git_oid_is_zero(blob))
        return NULL;
    return stored_read_blob(out, arena, repository, blob,
                            gitcli_filters(repository, path) ? path : NULL);
}

struct error *past_read_committed(struct span *out, struct arena *arena, const struct vault *vault,
                                  git_repository *repository, const char *path)
{
    struct arena *scratch = arena_new();
    git_tree_entry *entry = NULL;
    git_commit *head;
    git_tree *tree;
    struct error *err;

    if (!(err = repository_head(&head, scratch, repository)) &&
        !(err = repository_tree(&tree, scratch, head))) {
        if (tree)
            git_tree_entry_bypath(&entry, tree, path_join(scratch, vault_prefix(vault), path));
        err = past_read(out, arena, vault, repository, path, id_if(entry, GIT_OBJECT_BLOB));
    }
    git_tree_entry_free(entry);
    arena_free(scratch);
    return err;
}

bool past_has_ledger(const struct vault *vault, git_repository *repository, const char *id)
{
    struct arena *scratch = arena_new();
    struct span own = {0}, shared = {0};

    error_free(
        past_read_committed(&own, scratch, vault, repository, vault_ledger_path(scratch, id)));
    if (!own.data)
        error_free(past_read_committed(&shared, scratch, vault, repository, SHARED_LEDGER));

    bool found = own.data || shared_ledger_count_lines(shared, id);

    arena_free(scratch);
    return found;
}

static struct error *list_dirty(struct strings *out, struct arena *arena,
                                git_repository *repository, const char *prefix)
{
    git_status_options options = {
        .version = GIT_STATUS_OPTIONS_VERSION,
        .flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS |
                 GIT_STATUS_OPT_EXCLUDE_SUBMODULES | GIT_STATUS_OPT_DISABLE_PATHSPEC_MATCH,
        .pathspec = {(char **)&prefix, *prefix ? 1 : 0}};
    git_status_list *list;

    repository_use_whole_index(repository);
    if (git_status_list_new(&list, repository, &options) < 0)
        return gitcli_list_dirty(out, arena, repository);
    for (size_t i = 0; i < git_status_list_entrycount(list); i++) {
        const git_status_entry *entry = git_status_byindex(list, i);
        const git_diff_delta *delta =
            entry->index_to_workdir ? entry->index_to_workdir : entry->head_to_index;

        ARRAY_PUSH(arena, out, arena_strdup(arena, delta->new_file.path));
    }
    git_status_list_free(list);
    return NULL;
}

struct error *past_uncommitted(struct strings *out, struct arena *arena, const struct vault *vault,
                               git_repository *repository)
{
    struct strings dirty = {0};
    struct error *err = list_dirty(&dirty, arena, repository, vault_prefix(vault));

    *out = (struct strings){0};
    ARRAY_EACH (item, &dirty) {
        const char *path = path_within(*item, vault_prefix(vault));

        if (path && *path && !text_ends_with(path, "/"))
            ARRAY_PUSH(arena, out, path);
    }
    return err;
}

const char *past_trailer(struct arena *arena, const git_commit *commit, const char *trailer)
{
    const char *found = strstr(git_commit_message(commit), arena_printf(arena, "\n%s", trailer));
    const char *value = found ? found + 1 + strlen(trailer) : NULL;

    return value ? arena_strndup(arena, value, strcspn(value, "\n")) : NULL;
}

struct log_request {
    struct logged_commits *log;
    struct arena *arena;
    const struct vault *vault;
    const struct strings *paths;
    size_t limit;
};

/* Whether the file is the shared ledger, and the lines of a ledger that was asked for changed. */
static bool changes_wanted_ledger(const struct log_request *request, struct arena *scratch,
                                  const git_commit *commit, const struct changed_file *file)
{
    git_repository *repository = git_commit_owner(commit);
    struct span before, after;

    if (!text_equal(file->path, SHARED_LEDGER) ||
        error_failed(
            past_read(&before, scratch, request->vault, repository, file->path, &file->before)) ||
        error_failed(
            past_read(&after, scratch, request->vault, repository, file->path, &file->after)))
        return false;
    ARRAY_EACH (path, request->paths) {
        const char *id = vault_ledger_id(scratch, *path);

        if (id && shared_ledger_count_lines(before, id) != shared_ledger_count_lines(after, id))
            return true;
    }
    return false;
}

static struct error *log_commit(bool *done, struct arena *scratch, const git_commit *commit,
                                void *context)
{
    const struct log_request *request = context;
    struct arena *arena = request->arena;
    struct changed_files files;
    struct strings paths = {0};
    struct error *err = past_changed_files(&files, scratch, request->vault, commit);

    ARRAY_EACH (file, &files)
        if (!request->paths || strings_contain(request->paths, file->path) ||
            changes_wanted_ledger(request, scratch, commit, file))
            ARRAY_PUSH(arena, &paths, arena_strdup(arena, file->path));
    if (paths.count)
        ARRAY_PUSH(arena, request->log,
                   (struct logged_commit){repository_format_id(arena, git_commit_id(commit)),
                                          arena_strndup(arena, git_commit_message(commit),
                                                        strcspn(git_commit_message(commit), "\n")),
                                          arena_strdup(arena, git_commit_author(commit)->name),
                                          past_trailer(arena, commit, TRAILER_CHANGE),
                                          git_commit_author(commit)->when.time, paths});
    *done = request->log->count >= request->limit;
    return err;
}

struct error *past_log(struct logged_commits *out, struct arena *arena, const struct vault *vault,
                       const struct strings *paths, size_t limit)
{
    git_repository *repository;
    struct error *err = repository_open(&repository, arena, vault->folder);

    *out = (struct logged_commits){0};
    return err ? err
               : past_each_change(repository, log_commit,
                                  &(struct log_request){out, arena, vault, paths, limit});
}
