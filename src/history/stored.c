#include "history/stored.h"

#include "history/git_command.h"

bool stored_equal(struct stored_file a, struct stored_file b)
{
    return a.mode == b.mode && (!a.mode || git_oid_equal(&a.id, &b.id));
}

bool stored_is_regular(struct stored_file file)
{
    return file.mode == GIT_FILEMODE_BLOB || file.mode == GIT_FILEMODE_BLOB_EXECUTABLE;
}

struct stored_file stored_find(const git_tree *tree, const char *path)
{
    struct stored_file file = {0};
    git_tree_entry *entry;

    if (tree && git_tree_entry_bypath(&entry, tree, path) == 0) {
        file = (struct stored_file){*git_tree_entry_id(entry), git_tree_entry_filemode(entry)};
        git_tree_entry_free(entry);
    }
    return file;
}

struct error *stored_compare(struct stored_changes *out, struct arena *arena,
                             git_repository *repository, git_tree *before, git_tree *after)
{
    const git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                      .flags = GIT_DIFF_INCLUDE_TYPECHANGE,
                                      .ignore_submodules = GIT_SUBMODULE_IGNORE_NONE};
    git_diff *diff;

    *out = (struct stored_changes){0};
    if (git_diff_tree_to_tree(&diff, repository, before, after, &options) < 0)
        return repository_error("cannot compare two commits");
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);

        ARRAY_PUSH(arena, out,
                   (struct stored_change){arena_strdup(arena, delta->new_file.path),
                                          {delta->old_file.id, delta->old_file.mode},
                                          {delta->new_file.id, delta->new_file.mode}});
    }
    git_diff_free(diff);
    return NULL;
}

static struct error *convert(struct span *bytes, struct arena *arena, git_repository *repository,
                             const char *path, git_filter_mode_t direction)
{
    git_filter_list *filters = NULL;
    git_buf converted = {0};
    bool done = git_filter_list_load(&filters, repository, NULL, path, direction,
                                     GIT_FILTER_ALLOW_UNSAFE) == 0 &&
                (!filters || git_filter_list_apply_to_buffer(&converted, filters, bytes->data,
                                                             bytes->length) == 0);

    if (done && filters)
        *bytes = (struct span){span_copy(arena, (struct span){converted.ptr, converted.size}),
                               converted.size};
    git_buf_dispose(&converted);
    git_filter_list_free(filters);
    return done ? NULL : repository_error("cannot convert the line ends of %s", path);
}

struct error *stored_read_blob(struct span *out, struct arena *arena, git_repository *repository,
                               const git_oid *id, const char *filtered_path)
{
    if (!filtered_path && !error_failed(repository_read_blob(out, arena, repository, id)))
        return NULL;

    const char *name = repository_format_id(arena, id);

    return gitcli_ask(out, arena, repository,
                      filtered_path
                          ? process_arguments(arena, "git", "cat-file", "--filters",
                                              arena_printf(arena, "--path=%s", filtered_path), name,
                                              NULL)
                          : process_arguments(arena, "git", "cat-file", "blob", name, NULL));
}

struct error *stored_read(struct span *out, struct arena *arena, git_repository *repository,
                          const char *path, struct stored_file file)
{
    *out = (struct span){0};
    if (!file.mode)
        return NULL;

    bool filtered = stored_is_regular(file) && gitcli_filters(repository, path);
    struct error *err = stored_read_blob(out, arena, repository, &file.id, filtered ? path : NULL);

    if (err || filtered || !stored_is_regular(file))
        return err;
    return convert(out, arena, repository, path, GIT_FILTER_TO_WORKTREE);
}

static struct error *write_through_filter(git_oid *out, struct arena *arena,
                                          git_repository *repository, const char *path,
                                          struct span bytes)
{
    struct span id = {0};
    struct error *err =
        gitcli_run(&id, arena, repository,
                   (struct process_request){
                       .arguments = process_arguments(arena, "git", "hash-object", "-w", "--stdin",
                                                      arena_printf(arena, "--path=%s", path), NULL),
                       .input = bytes});

    if (!err && git_oid_fromstrp(out, span_copy(arena, span_trim(id))) < 0)
        return repository_error("cannot store %s in git", path);
    return err;
}

struct error *stored_write(git_oid *out, struct arena *arena, git_repository *repository,
                           const char *path, struct span bytes)
{
    if (gitcli_filters(repository, path))
        return write_through_filter(out, arena, repository, path, bytes);

    /* libgit2's own filters only take out carriage returns, and what follows `$Id`. Whether they
     * take out the first also depends on the version that is staged. */
    if (memchr(bytes.data, '\r', bytes.length) || memmem(bytes.data, bytes.length, "$Id", 3)) {
        repository_use_whole_index(repository);

        struct error *err = convert(&bytes, arena, repository, path, GIT_FILTER_TO_ODB);

        if (err)
            return err;
    }
    if (git_blob_create_from_buffer(out, repository, bytes.data, bytes.length) < 0)
        return repository_error("cannot store %s in git", path);
    return NULL;
}
