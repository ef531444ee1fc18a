/* Fills a file tree from git's index and log, or from a plain folder. */
#include "anchor/git.h"
#include "anchor/tree.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/process.h"
#include "vault/project.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* History before this many commits is not read. */
#define MOST_COMMITS "--max-count=20000"

enum { MOST_PLAIN_FILES = 100000, MODE_DIGITS = 6 };

static struct file_version *add_version(struct file_tree *tree, struct tree_entry *file,
                                        const char *mode, moment newest)
{
    struct file_version *version = arena_alloc(tree->arena, sizeof *version);

    version->file = file;
    version->newest = newest;
    version->oldest = NO_MOMENT;
    version->is_opaque = !text_starts_with(mode, "100");
    version->is_executable = text_starts_with(mode, "100755");
    if (!file->versions.count)
        ARRAY_PUSH(tree->arena, &tree->files, file);
    ARRAY_PUSH(tree->arena, &file->versions, version);
    return version;
}

static struct file_version *add_from_disk(struct file_tree *tree, const char *path,
                                          const struct stat *status)
{
    const char *mode = status->st_mode & S_IXUSR ? "100755" : "100644";
    struct file_version *version =
        add_version(tree, tree_add(tree, path), S_ISREG(status->st_mode) ? mode : "120000", NOW);

    version->on_disk = true;
    version->oldest = NOW;
    return version;
}

static void walk_folder(struct file_tree *tree, const char *folder)
{
    struct arena *arena = tree->arena;
    struct strings names = {0};

    error_free(folder_list(&names, arena, path_join(arena, tree->top, folder)));
    ARRAY_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);
        struct stat status;

        if (tree->files.count >= MOST_PLAIN_FILES || text_equal(*name, ".git") ||
            lstat(path_join(arena, tree->top, path), &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode) &&
            file_purpose(path_join(arena, path, "any")) != PURPOSE_VENDORED)
            walk_folder(tree, path);
        else
            add_from_disk(tree, path, &status);
    }
}

static void add_untracked(struct file_tree *tree, const char *listed)
{
    /* A repository within this one is listed as a folder, with a final slash. */
    const char *path = path_normalize(tree->arena, listed);
    struct stat status;

    if (lstat(path_join(tree->arena, tree->top, path), &status) == 0)
        add_from_disk(tree, path, &status);
}

/* `record` is "TAG MODE ID STAGE<tab>PATH". A file is listed once as it is in the index, and again
 * with the tag R if it has left the work tree, or C if it differs there. */
static void add_tracked(struct file_tree *tree, const char *record, bool staged)
{
    const char *mode = record + 2, *id = mode + MODE_DIGITS + 1, *tab = strchr(record, '\t');
    struct tree_entry *file = tree_add(tree, tab + 1);
    struct file_version *version = tree_version(file, NOW);

    if (*record == 'R' && !staged) {
        file->versions.count = 0;
    } else if (*record == 'R' || *record == 'C') {
        if (version && staged)
            version->on_disk = false;
        else if (version)
            version->blob = NULL;
    } else if (!version) {
        version = add_version(tree, file, mode, NOW);
        version->blob = arena_strndup(tree->arena, id, strcspn(id, " "));
        version->on_disk = *record != 'S';
    }
}

/* Sets `is_dirty` if a tracked file is not in the work tree what it is in git's index. */
static struct error *list_present(bool *is_dirty, struct file_tree *tree, bool staged)
{
    struct strings arguments =
        process_arguments(tree->arena, "ls-files", "-z", "-t", "--stage", "--cached", "--deleted",
                          "--modified", "--exclude-standard", staged ? NULL : "--others", NULL);
    struct span rest;
    struct error *err = git_read(&rest, tree->arena, tree->top, arguments, (struct span){0});

    *is_dirty = false;
    for (const char *record; !err && (record = git_next_field(&rest));) {
        *is_dirty |= strchr("RCM", *record) != NULL;
        if (*record == '?')
            add_untracked(tree, record + 2);
        else if (strchr(record, '\t'))
            add_tracked(tree, record, staged);
    }
    return err;
}

/* `raw` is ":OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS": what became of the file at the moment `made`.
 */
static void add_change(struct file_tree *tree, const char *raw, const char *path, moment made)
{
    struct tree_entry *file = tree_add(tree, path);
    struct file_version *later = tree_version(file, made + 1);
    const char *mode = raw + 1, *id = mode + 2 * (MODE_DIGITS + 1);
    const char *blob = arena_strndup(tree->arena, id, strcspn(id, " "));

    if (later && later->newest > made)
        return;
    if (later && text_equal(later->blob, blob))
        return;
    if (later)
        later->oldest = made;
    if (!text_starts_with(mode, "000000"))
        add_version(tree, file, mode, made + 1)->blob = blob;
}

/* Reads git's raw output. In a log, "ID TIME" comes before each commit's changes. */
static void add_changes(struct file_tree *tree, struct span rest)
{
    for (const char *field; (field = git_next_field(&rest));) {
        field += *field == '\n';
        if (*field == ':') {
            const char *path = git_next_field(&rest);

            if (path)
                add_change(tree, field, path, tree->commits.count - 1);
        } else if (strchr(field, ' ')) {
            struct tree_commit commit = {arena_strndup(tree->arena, field, strcspn(field, " ")),
                                         strtoll(strchr(field, ' '), NULL, 10)};

            ARRAY_PUSH(tree->arena, &tree->commits, commit);
        }
    }
}

/* `in_index` spares git a look at the work tree, which in a fresh clone means reading every file.
 */
static struct error *read_uncommitted(struct file_tree *tree, const char *base, bool in_index)
{
    struct strings arguments = process_arguments(tree->arena, "diff-index", "-z", "--no-renames",
                                                 "--ignore-submodules=dirty", NULL);
    struct span changes;

    if (in_index)
        ARRAY_PUSH(tree->arena, &arguments, "--cached");
    ARRAY_PUSH(tree->arena, &arguments, base);
    ARRAY_PUSH(tree->arena, &arguments, "--");

    struct error *err = git_read(&changes, tree->arena, tree->top, arguments, (struct span){0});

    if (!err)
        add_changes(tree, changes);
    return err;
}

/* Sets `out` to the commit's id, or to NULL in a repository that has no commit yet. */
static struct error *find_base(const char **out, struct file_tree *tree, const char *since)
{
    struct arena *arena = tree->arena;
    const char *name = arena_printf(arena, "%s^{commit}", text_or(since, "HEAD"));
    struct span answer, shallow = {0}, id;
    bool failed;
    struct error *err =
        git_read_part(&answer, &failed, arena, tree->top,
                      process_arguments(arena, "rev-parse", "--is-shallow-repository", "--verify",
                                        "--quiet", "--end-of-options", name, NULL),
                      (struct span){0});

    *out = NULL;
    if (err)
        return err;
    if (span_next_line(&shallow, &answer) && span_next_line(&id, &answer))
        *out = span_copy(arena, id);
    if (since && !*out && span_starts_with(shallow, "true"))
        return error_new(
            ERROR_INPUT,
            "'%s' names no commit in this shallow clone; fetch it first, as with 'git fetch --depth 1 origin main:refs/remotes/origin/main'",
            since);
    if (since && !*out)
        return error_new(ERROR_INPUT, "'%s' names no commit here", since);
    tree->is_cut = !since && *out && span_starts_with(shallow, "true");
    return NULL;
}

/* Reads the present, and how it differs from a base: `since`, or else HEAD. */
static struct error *read_change(struct file_tree *tree, const struct binder_request *request)
{
    const char *base;
    bool is_dirty;
    struct error *err;

    if ((err = list_present(&is_dirty, tree, request->staged)) ||
        (err = find_base(&base, tree, request->since)) || !base ||
        (err = read_uncommitted(tree, base, request->staged || !is_dirty)))
        return err;
    tree->is_cut = false;
    ARRAY_PUSH(tree->arena, &tree->commits, (struct tree_commit){.id = base});
    return NULL;
}

/* Git writes its log while the present is being read. */
struct history_reading {
    struct file_tree *tree;
    const char *head; /* NULL if there is no commit yet */
    struct error *of_present, *of_log;
    struct arena *log_arena;
    struct span log;
    bool is_log_cut;
};

static void read_present(void *context)
{
    struct history_reading *reading = context;
    bool is_dirty;

    reading->of_present = list_present(&is_dirty, reading->tree, false);
    if (!reading->of_present && reading->head)
        reading->of_present = read_uncommitted(reading->tree, reading->head, !is_dirty);
}

static void read_log(void *context)
{
    struct history_reading *reading = context;
    struct strings arguments =
        process_arguments(reading->log_arena, "log", "-z", "--first-parent", "-m", "--raw",
                          "--no-abbrev", "--no-renames", "--root", "--no-show-signature",
                          "--no-color", "--format=%H %ct", MOST_COMMITS, reading->head, "--", NULL);

    if (reading->head)
        reading->of_log = git_read_part(&reading->log, &reading->is_log_cut, reading->log_arena,
                                        reading->tree->top, arguments, (struct span){0});
}

static struct error *read_history(struct file_tree *tree)
{
    struct history_reading reading = {.tree = tree, .log_arena = arena_new()};
    struct error *err = find_base(&reading.head, tree, NULL);

    arena_adopt(tree->arena, reading.log_arena);
    if (err)
        return err;
    parallel_both((struct side_job){read_present, &reading}, (struct side_job){read_log, &reading});
    if ((err = error_first(reading.of_present, reading.of_log)))
        return err;
    tree->is_cut |= reading.is_log_cut;
    add_changes(tree, reading.log);
    return NULL;
}

struct error *tree_open(struct file_tree *out, struct arena *arena,
                        const struct binder_request *request)
{
    const char *folder = path_real(arena, request->folder);

    if (!folder)
        return error_errno("cannot read %s", request->folder);
    *out = (struct file_tree){.arena = arena, .top = project_nearest_with(arena, folder, ".git")};
    out->in_git = out->top != NULL;
    out->blobs = blob_reader_new(arena, out->top);
    out->root = tree_add(out, "");
    ARRAY_PUSH(arena, &out->commits, (struct tree_commit){0});
    if (!out->in_git && (request->since || request->staged))
        return error_new(ERROR_INPUT, "%s is not in a git repository", folder);
    if (!out->in_git) {
        out->top = folder;
        walk_folder(out, "");
        return NULL;
    }
    return request->since || request->staged ? read_change(out, request) : read_history(out);
}
