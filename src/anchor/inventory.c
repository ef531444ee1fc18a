#include "anchor/inventory.h"

#include "anchor/rename.h"
#include "anchor/tasks.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "history/changes.h"

#include <string.h>
#include <sys/stat.h>

enum { MOVE_LIMIT = 10, BUILD_FILE_LIMIT = 4 * MIB };

struct removals {
    ARRAY_OF(struct removal);
};

/* A build file as it was before a commit changed it. */
struct old_build_file {
    struct removal change;
    git_oid content;
    struct span text; /* read when first needed */
};

struct build_file {
    enum reference_kind kind;
    struct span text;
};

struct inventory {
    struct arena *arena;
    git_repository *repository;
    const char *top;
    struct strings paths;
    struct map present;    /* by path */
    struct map by_stem;    /* to the strings of paths whose names start so */
    struct map submodules; /* by path */
    struct {
        ARRAY_OF(struct build_file);
    } build_files;
    bool read_build_files, read_history;
    struct map removed; /* from a last name to its removals, newest first */
    struct map moves;   /* from a removed path to where it is now, or "" */
    struct {
        ARRAY_OF(struct old_build_file);
    } old_build_files;
};

/* A name up to its first inner dot, so that `src/util` finds `src/util.ts`. */
static char *stem_of(struct arena *arena, const char *path)
{
    const char *name = path_name(path);

    return arena_strndup(arena, name, *name ? 1 + strcspn(name + 1, ".") : 0);
}

static void add_present(struct inventory *inventory, const char *path)
{
    struct arena *arena = inventory->arena;

    if (!*path || map_get(&inventory->present, path))
        return;
    path = arena_strdup(arena, path);

    const char *stem = stem_of(arena, path);
    struct strings *alike = map_ensure(&inventory->by_stem, arena, stem, sizeof *alike);

    ARRAY_PUSH(arena, alike, path);
    ARRAY_PUSH(arena, &inventory->paths, path);
    map_put(&inventory->present, arena, path, path);
    add_present(inventory, path_parent(arena, path));
}

static void note_present(void *inventory, const struct tree_change *change)
{
    add_present(inventory, change->path);
}

/* An index that libgit2 cannot read, such as a sparse one, only hides what is staged. */
static void add_staged(struct inventory *inventory)
{
    git_index *index;

    if (git_repository_index(&index, inventory->repository) < 0)
        return;
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);

        add_present(inventory, entry->path);
        if (entry->mode == GIT_FILEMODE_COMMIT)
            map_put(&inventory->submodules, inventory->arena,
                    arena_strdup(inventory->arena, entry->path), inventory);
    }
    git_index_free(index);
}

struct error *inventory_open(struct inventory **out, struct arena *arena,
                             git_repository *repository)
{
    struct inventory *inventory = *out = arena_alloc(arena, sizeof *inventory);
    struct changes_visitor visitor = {.within = "", .change = note_present, .context = inventory};

    inventory->arena = arena;
    inventory->repository = repository;
    inventory->top = repository_folder(arena, repository);
    add_staged(inventory);
    return changes_walk_head(repository, &visitor);
}

const struct strings *inventory_paths(const struct inventory *inventory)
{
    return &inventory->paths;
}

static bool is_ignored(const struct inventory *inventory, const char *path)
{
    int ignored = 0;

    git_ignore_path_is_ignored(&ignored, inventory->repository, path);
    return ignored;
}

bool inventory_covers(struct inventory *inventory, const char *path)
{
    struct arena *arena = inventory->arena;
    struct stat status;

    if (path_within(path, "..") || map_get(&inventory->present, path) ||
        lstat(path_join(arena, inventory->top, path), &status) == 0)
        return true;
    for (const char *above = path; *(above = path_parent(arena, above));)
        if (map_get(&inventory->submodules, above) ||
            (lstat(path_join(arena, inventory->top, above), &status) == 0 &&
             S_ISLNK(status.st_mode)))
            return true;
    return is_ignored(inventory, path) || is_ignored(inventory, arena_printf(arena, "%s/", path));
}

/* What a path may mean: from the note's folder, from each one above it, and from the top. */
static struct strings readings(struct arena *arena, const char *folder, const char *name)
{
    struct strings paths = {0};

    if (name[0] == '/')
        folder = "";
    for (name += name[0] == '/';; folder = path_parent(arena, folder)) {
        const char *path = path_normalize(arena, path_join(arena, folder, name));

        if (!paths.count || !path_within(path, ".."))
            ARRAY_PUSH(arena, &paths, path);
        if (!*folder)
            return paths;
    }
}

static bool ends_with_path(const char *path, const char *end)
{
    size_t before = strlen(path) - strlen(end);

    return text_ends_with(path, end) && (!before || path[before - 1] == '/');
}

/* The name without what says where it starts. */
static const char *bare_end(const char *name)
{
    while (text_starts_with(name, "../"))
        name += 3;
    return name + (name[0] == '/');
}

static bool path_resolves(struct inventory *inventory, const char *folder,
                          const struct reference *reference)
{
    struct arena *arena = inventory->arena;
    const char *end = bare_end(reference->name);
    const struct strings *alike = map_get(&inventory->by_stem, stem_of(arena, end));
    bool may_be_module = !strchr(path_name(end), '.') && !text_ends_with(reference->text, "/");

    for (size_t i = 0; alike && i < alike->count; i++) {
        const char *path = alike->items[i];

        if (ends_with_path(path, end) ||
            (may_be_module &&
             ends_with_path(path_join(arena, path_parent(arena, path), stem_of(arena, path)), end)))
            return true;
    }

    struct strings paths = readings(arena, folder, reference->name);

    ARRAY_EACH (path, &paths)
        if (inventory_covers(inventory, *path))
            return true;
    return false;
}

static void read_build_file(struct inventory *inventory, const char *path)
{
    struct build_file file = {.kind = tasks_kind_of(path)};

    if (file.kind != REFERENCE_PATH &&
        !error_failed(file_read(&file.text, inventory->arena,
                                path_join(inventory->arena, inventory->top, path),
                                BUILD_FILE_LIMIT)))
        ARRAY_PUSH(inventory->arena, &inventory->build_files, file);
}

static bool task_resolves(struct inventory *inventory, const struct reference *reference)
{
    if (!inventory->read_build_files) {
        inventory->read_build_files = true;
        ARRAY_EACH (path, &inventory->paths)
            read_build_file(inventory, *path);
    }
    /* A makefile that is generated may have any target. */
    if (reference->kind == REFERENCE_TARGET && !map_get(&inventory->present, "Makefile") &&
        (inventory_covers(inventory, "Makefile") ||
         map_get(&inventory->present, "CMakeLists.txt") ||
         map_get(&inventory->present, "Makefile.am")))
        return true;
    ARRAY_EACH (file, &inventory->build_files)
        if (file->kind == reference->kind &&
            tasks_may_provide(file->kind, file->text, reference->name))
            return true;
    return false;
}

bool inventory_resolves(struct inventory *inventory, const char *folder,
                        const struct reference *reference)
{
    return reference->kind == REFERENCE_PATH ? path_resolves(inventory, folder, reference)
                                             : task_resolves(inventory, reference);
}

static void note_addition(struct inventory *inventory, const struct tree_change *change)
{
    struct removals *alike = map_get(&inventory->removed, path_name(change->path));

    for (size_t i = alike ? alike->count : 0; i > 0; i--) {
        struct removal *removal = &alike->items[i - 1];

        if (text_equal(removal->path, change->path)) {
            removal->added_in = *git_commit_id(change->commit);
            return;
        }
    }
}

static void note_past(void *context, const struct tree_change *change)
{
    struct inventory *inventory = context;
    struct arena *arena = inventory->arena;
    bool build_file = !change->folder && tasks_kind_of(change->path) != REFERENCE_PATH;

    if (!change->before)
        note_addition(inventory, change);
    if (!change->before || (change->after && !build_file))
        return;

    struct removal removal = {.path = arena_strdup(arena, change->path),
                              .commit = *git_commit_id(change->commit),
                              .time = git_commit_time(change->commit)};

    if (build_file)
        ARRAY_PUSH(arena, &inventory->old_build_files,
                   (struct old_build_file){.change = removal, .content = *change->before});
    if (change->after)
        return;

    struct removals *alike =
        map_ensure(&inventory->removed, arena, path_name(removal.path), sizeof *alike);

    ARRAY_PUSH(arena, alike, removal);
}

static const struct removal *removal_of(const struct inventory *inventory, const char *path,
                                        bool by_its_end)
{
    const struct removals *alike = map_get(&inventory->removed, path_name(path));

    for (size_t i = 0; alike && i < alike->count; i++)
        if (by_its_end ? ends_with_path(alike->items[i].path, path)
                       : text_equal(alike->items[i].path, path))
            return &alike->items[i];
    return NULL;
}

static const struct removal *path_removal(const struct inventory *inventory, const char *folder,
                                          const char *name)
{
    struct strings paths = readings(inventory->arena, folder, name);
    const struct removal *latest = removal_of(inventory, name, true);

    /* Of paths that went together, the one that was meant is the one that is named in full. */
    ARRAY_EACH (path, &paths) {
        const struct removal *exact = removal_of(inventory, *path, false);

        if (exact && (!latest || git_oid_equal(&exact->commit, &latest->commit)))
            return exact;
    }
    return latest;
}

static const struct removal *task_removal(struct inventory *inventory,
                                          const struct reference *reference)
{
    ARRAY_EACH (file, &inventory->old_build_files) {
        if (tasks_kind_of(file->change.path) != reference->kind)
            continue;
        if (!file->text.data &&
            error_failed(repository_read_blob(&file->text, inventory->arena, inventory->repository,
                                              &file->content)))
            file->text = span_of("");
        if (tasks_define(reference->kind, file->text, reference->name))
            return &file->change;
    }
    return NULL;
}

/* An edit that is not yet committed is no removal. */
static bool head_defines(struct inventory *inventory, const struct removal *removal,
                         const struct reference *reference)
{
    git_commit *head;
    git_tree *tree;
    struct span text;

    return !error_failed(repository_head(&head, inventory->arena, inventory->repository)) &&
           !error_failed(repository_tree(&tree, inventory->arena, head)) &&
           !error_failed(repository_read(&text, inventory->arena, tree, removal->path)) &&
           tasks_define(reference->kind, text, reference->name);
}

struct error *inventory_find_removal(const struct removal **out, struct inventory *inventory,
                                     const char *folder, const struct reference *reference)
{
    struct changes_visitor visitor = {.within = "", .change = note_past, .context = inventory};
    struct error *err;

    if (!inventory->read_history && (err = changes_walk(inventory->repository, &visitor)))
        return err;
    inventory->read_history = true;
    if (reference->kind == REFERENCE_PATH)
        *out = path_removal(inventory, folder, reference->name);
    else if ((*out = task_removal(inventory, reference)) &&
             head_defines(inventory, *out, reference))
        *out = NULL;
    return NULL;
}

static const char *follow_moves(struct inventory *inventory, const struct removal *removal)
{
    for (int moves = 0; removal && moves < MOVE_LIMIT; moves++) {
        const char *path =
            rename_find(inventory->arena, inventory->repository, &removal->commit, removal->path);

        if (!path || map_get(&inventory->present, path))
            return path;
        removal = removal_of(inventory, path, false);
    }
    return NULL;
}

const char *inventory_moved_to(struct inventory *inventory, const struct removal *removal)
{
    const char *path = map_get(&inventory->moves, removal->path);

    if (!path)
        map_put(&inventory->moves, inventory->arena, removal->path,
                path = text_or(follow_moves(inventory, removal), ""));
    return *path ? path : NULL;
}
