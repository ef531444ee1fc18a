#include "history/repository.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "history/reftable.h"

#include <dlfcn.h>
#include <git2/sys/repository.h>
#include <string.h>

enum { LARGEST_CACHED_TREE = 8 << 20, OBJECT_CACHE_SIZE = 32 << 20 };

static _Thread_local bool is_starting_library;

/* As it starts, a libgit2 that is built on Mbed TLS parses all of the system's certificates, which
 * takes longer than a commit. doxa never lets it use the network, so this function stands in front
 * of the real one and gives it none. Any other caller gets the real one. */
int mbedtls_x509_crt_parse_file(void *chain, const char *path);
int mbedtls_x509_crt_parse_file(void *chain, const char *path)
{
    int (*real)(void *, const char *);

    if (is_starting_library)
        return 0;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    return real ? real(chain, path) : -1;
}

void repository_start_library(void)
{
    /* Where a work tree has settings of its own, the git program commits. It also fetches what a
     * partial clone lacks, and keeps the references of a reftable. */
    static const char *extensions[] = {"worktreeconfig", "relativeworktrees", "partialclone",
                                       "refstorage"};
    static bool started;

    if (started)
        return;
    started = true;
    is_starting_library = true;
    git_libgit2_init();
    is_starting_library = false;
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    /* By default a folder of more than a hundred notes is inflated and hashed anew for each one. */
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)LARGEST_CACHED_TREE);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)OBJECT_CACHE_SIZE);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, COUNT_OF(extensions));
}

static void release_repository(void *repository)
{
    git_repository_free(repository);
}

static void release_object(void *object)
{
    git_object_free(object);
}

static const char *last_message(void)
{
    const git_error *last = git_error_last();

    return last && last->message ? last->message : "git failed without saying why";
}

struct error *repository_error(const char *format, ...)
{
    struct arena *scratch = arena_new();
    va_list arguments;

    va_start(arguments, format);
    struct error *err = error_new(ERROR_SYSTEM, "%s: %s", arena_vprintf(scratch, format, arguments),
                                  last_message());
    va_end(arguments);
    arena_free(scratch);
    return err;
}

/* libgit2 reads the user's two usual files even where git is told to read another in their place.
 */
static struct error *follow_named_settings(git_repository *repository)
{
    const char *path = environment_get("GIT_CONFIG_GLOBAL");
    git_config *config = NULL;

    if (!text_starts_with(path, "/"))
        return NULL;

    bool followed =
        git_repository_config(&config, repository) == 0 &&
        git_config_add_file_ondisk(config, path, GIT_CONFIG_LEVEL_XDG, repository, 1) == 0 &&
        git_config_add_file_ondisk(config, path, GIT_CONFIG_LEVEL_GLOBAL, repository, 1) == 0;

    git_config_free(config);
    return followed ? NULL : repository_error("cannot read %s", path);
}

/* libgit2 knows only plain paths in safe.directory, and neither `*` nor the environment. */
static bool git_trusts(struct arena *arena, const char *path)
{
    struct process_request request = {
        .arguments = process_arguments(arena, "git", "rev-parse", "--git-dir", NULL),
        .folder = path,
        .variables = process_arguments(arena, "GIT_DIR", "GIT_WORK_TREE", NULL)};
    struct process_result result;

    return !error_failed(process_run(&result, arena, &request)) && result.status == 0;
}

static int open_if_trusted(git_repository **out, struct arena *arena, const char *path)
{
    int status = git_repository_open_ext(out, path, GIT_REPOSITORY_OPEN_CROSS_FS, NULL);

    if (status == 0 || !git_trusts(arena, path))
        return status;
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    status = git_repository_open_ext(out, path, GIT_REPOSITORY_OPEN_CROSS_FS, NULL);
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 1);
    return status;
}

struct error *repository_open(git_repository **out, struct arena *arena, const char *path)
{
    git_buf found = {0};

    repository_start_library();
    /* Opening reports another user's repository as absent, so look for it first. */
    if (git_repository_discover(&found, path, 1, NULL) < 0)
        return error_new(ERROR_MISSING, "%s is not in a git repository", path);
    git_buf_dispose(&found);
    if (open_if_trusted(out, arena, path) < 0)
        return repository_error("cannot open the repository at %s (it must be yours or under "
                                "safe.directory, and must not use SHA-256)",
                                path);
    arena_defer(arena, release_repository, *out);
    if (git_repository_is_bare(*out))
        return error_new(ERROR_INPUT, "%s is a bare repository; use a clone of it", path);

    struct error *err = follow_named_settings(*out);

    return err ? err : reftable_attach(arena, *out);
}

void repository_use_whole_index(git_repository *repository)
{
    git_index *index = NULL;

    /* An excerpt has no file. Without one, libgit2 reads the real index when it needs it. */
    if (git_repository_index(&index, repository) == 0 && !git_index_path(index))
        git_repository_set_index(repository, NULL);
    git_index_free(index);
}

char *repository_folder(struct arena *arena, git_repository *repository)
{
    return path_normalize(arena, git_repository_workdir(repository));
}

bool repository_is_sparse(struct arena *arena, git_repository *repository)
{
    return file_exists(path_join(arena, git_repository_path(repository), "info/sparse-checkout"));
}

char *repository_setting(struct arena *arena, git_repository *repository, const char *key)
{
    git_config *config = NULL;
    const char *value = NULL;

    if (git_repository_config_snapshot(&config, repository) < 0 ||
        git_config_get_string(&value, config, key) < 0)
        value = NULL;

    char *copy = arena_strdup(arena, value);

    git_config_free(config);
    return copy;
}

bool repository_flag(git_repository *repository, const char *key)
{
    git_config *config = NULL;
    int value = 0;
    bool is_set = git_repository_config_snapshot(&config, repository) == 0 &&
                  git_config_get_bool(&value, config, key) == 0 && value;

    git_config_free(config);
    return is_set;
}

const char *repository_hiding_filter(git_repository *repository, const char *path)
{
    const char *name = NULL;

    if (git_attr_get(&name, repository, GIT_ATTR_CHECK_FILE_THEN_INDEX, path, "filter") < 0 ||
        git_attr_value(name) != GIT_ATTR_VALUE_STRING || text_equal(name, "lfs"))
        return NULL;
    return name;
}

char *repository_branch(struct arena *arena, git_repository *repository)
{
    git_reference *head = NULL;
    const char *target = git_reference_lookup(&head, repository, "HEAD") == 0
                             ? git_reference_symbolic_target(head)
                             : NULL;
    char *branch = target ? arena_strdup(arena, path_within(target, "refs/heads")) : NULL;

    git_reference_free(head);
    return branch;
}

struct error *repository_head(git_commit **out, struct arena *arena, git_repository *repository)
{
    git_oid id;
    int status = git_reference_name_to_id(&id, repository, "HEAD");

    *out = NULL;
    if (status == GIT_ENOTFOUND || status == GIT_EUNBORNBRANCH)
        return NULL;
    if (status < 0 || git_commit_lookup(out, repository, &id) < 0)
        return repository_error("cannot read HEAD");
    arena_defer(arena, release_object, *out);
    return NULL;
}

struct error *repository_resolve(git_commit **out, struct arena *arena, git_repository *repository,
                                 const char *name)
{
    git_object *object;

    if (git_revparse_single(&object, repository, arena_printf(arena, "%s^{commit}", name)) < 0)
        return error_new(ERROR_MISSING, "'%s' names no single commit; see 'doxa log'", name);
    arena_defer(arena, release_object, object);
    *out = (git_commit *)object;
    return NULL;
}

git_commit *repository_parent(struct arena *arena, const git_commit *commit)
{
    git_commit *parent;

    if (!git_commit_parentcount(commit) || git_commit_parent(&parent, commit, 0) < 0)
        return NULL;
    arena_defer(arena, release_object, parent);
    return parent;
}

struct error *repository_tree(git_tree **out, struct arena *arena, const git_commit *commit)
{
    *out = NULL;
    if (commit && git_commit_tree(out, commit) < 0)
        return repository_error("cannot read commit %s",
                                repository_format_id(arena, git_commit_id(commit)));
    arena_defer(arena, release_object, *out);
    return NULL;
}

struct error *repository_tree_of(git_tree **out, struct arena *arena, git_repository *repository,
                                 const char *name)
{
    git_commit *commit = NULL;
    struct error *err = name ? repository_resolve(&commit, arena, repository, name) : NULL;

    return err ? err : repository_tree(out, arena, commit);
}

struct error *repository_read_blob(struct span *out, struct arena *arena,
                                   git_repository *repository, const git_oid *id)
{
    git_blob *blob;

    if (git_blob_lookup(&blob, repository, id) < 0)
        return repository_error("cannot read object %s", repository_format_id(arena, id));
    *out = (struct span){git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob)};
    out->data = span_copy(arena, *out);
    git_blob_free(blob);
    return NULL;
}

struct error *repository_read(struct span *out, struct arena *arena, const git_tree *tree,
                              const char *path)
{
    git_tree_entry *entry = NULL;
    int status = tree ? git_tree_entry_bypath(&entry, tree, path) : GIT_ENOTFOUND;
    struct error *err = NULL;

    *out = (struct span){0};
    if (status < 0 && status != GIT_ENOTFOUND)
        return repository_error("cannot read %s from git", path);
    if (entry && git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
        err = repository_read_blob(out, arena, git_tree_owner(tree), git_tree_entry_id(entry));
    git_tree_entry_free(entry);
    return err;
}

char *repository_format_id(struct arena *arena, const git_oid *id)
{
    return arena_strdup(arena, git_oid_tostr_s(id));
}
