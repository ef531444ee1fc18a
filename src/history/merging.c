#include "history/merging.h"

#include "base/path.h"
#include "history/commit.h"
#include "history/git_command.h"
#include "history/stored.h"
#include "merge/tree.h"
#include "vault/settings_notes.h"

/* A path that either side changed. */
struct parting {
    const char *path; /* within the work tree */
    struct stored_file stored[VERSIONS];
    struct span read[VERSIONS]; /* if it is merged by its content */
};

struct merger {
    struct merging *merging;
    struct arena *arena;
    git_tree *trees[VERSIONS];
    struct map partings;
    struct tree_merge files;
    struct {
        ARRAY_OF(git_tree_update);
    } updates; /* to our tree */
};

static const char *in_work_tree(const struct merger *merger, const char *path)
{
    const struct vault *vault = merger->merging->vault;

    return path_within(path_normalize(merger->arena, vault_path(merger->arena, vault, path)),
                       vault->work_tree);
}

static const char *from_vault(const struct merger *merger, const char *path)
{
    const struct vault *vault = merger->merging->vault;

    return path_relative(merger->arena, vault->folder,
                         path_join(merger->arena, vault->work_tree, path));
}

static bool is_taken(const char *path, const void *context)
{
    const struct merger *merger = context;

    path = in_work_tree(merger, path);
    return stored_find(merger->trees[OURS], path).mode ||
           stored_find(merger->trees[THEIRS], path).mode;
}

enum merge_kind merging_kind(struct arena *arena, const struct vault *vault, const char *path)
{
    if (text_equal(path, VAULT_CONFIG))
        return MERGE_SETTINGS;
    if (vault_ledger_id(arena, path))
        return MERGE_LEDGER;
    return !text_starts_with(path, "../") && vault_is_note(vault, path) ? MERGE_NOTE : MERGE_TEXT;
}

static void update(struct merger *merger, const struct parting *parting, struct stored_file file)
{
    if (!stored_equal(file, parting->stored[OURS]))
        ARRAY_PUSH(merger->arena, &merger->updates,
                   (git_tree_update){file.mode ? GIT_TREE_UPDATE_UPSERT : GIT_TREE_UPDATE_REMOVE,
                                     file.id, file.mode, parting->path});
}

static void add_clash(struct merger *merger, const char *path, const char *cause)
{
    ARRAY_PUSH(merger->arena, &merger->merging->clashes,
               arena_printf(merger->arena, "%s: %s", from_vault(merger, path), cause));
}

static bool is_changed_twice(const struct stored_file stored[VERSIONS])
{
    return !stored_equal(stored[OURS], stored[BASE]) &&
           !stored_equal(stored[THEIRS], stored[BASE]) &&
           !stored_equal(stored[OURS], stored[THEIRS]);
}

/* Links, submodules, and files that are not doxa's and that only one side changed. */
static void merge_unread(struct merger *merger, const struct parting *parting)
{
    enum merge_keep keep = merger->merging->keep;
    const struct stored_file *stored = parting->stored;

    if (stored_equal(stored[OURS], stored[BASE]) ||
        (is_changed_twice(stored) && keep == KEEP_THEIRS))
        update(merger, parting, stored[THEIRS]);
    else if (is_changed_twice(stored) && keep != KEEP_OURS)
        add_clash(merger, parting->path, "both sides changed it, and it is not a plain file");
}

/* libgit2 puts no blob in a tree that a partial clone has left behind. */
static struct error *fetch_theirs(const struct merger *merger, const struct parting *parting)
{
    struct stored_file theirs = parting->stored[THEIRS];

    if (!theirs.mode || theirs.mode == GIT_FILEMODE_COMMIT ||
        stored_equal(theirs, parting->stored[BASE]))
        return NULL;

    struct arena *scratch = arena_new();
    struct error *err =
        stored_read_blob(&(struct span){0}, scratch, merger->merging->repository, &theirs.id, NULL);

    arena_free(scratch);
    return err;
}

static struct error *take_path(struct merger *merger, struct parting *parting)
{
    const struct vault *vault = merger->merging->vault;
    struct tree_file *file = arena_alloc(merger->arena, sizeof *file);
    bool is_regular = true;
    struct error *err = NULL;

    file->path = from_vault(merger, parting->path);
    file->kind = merging_kind(merger->arena, vault, file->path);
    file->in_graveyard = path_within(file->path, vault->settings.graveyard) != NULL;
    for (int version = BASE; version < VERSIONS; version++)
        is_regular &= !parting->stored[version].mode || stored_is_regular(parting->stored[version]);
    if (!is_regular || (file->kind == MERGE_TEXT && !is_changed_twice(parting->stored))) {
        merge_unread(merger, parting);
        return fetch_theirs(merger, parting);
    }
    for (int version = BASE; !err && version < VERSIONS; version++) {
        if (version != BASE && stored_equal(parting->stored[version], parting->stored[BASE]))
            parting->read[version] = parting->read[BASE];
        else
            err = stored_read(&parting->read[version], merger->arena, merger->merging->repository,
                              parting->path, parting->stored[version]);
        file->versions[version] = parting->read[version];
    }
    ARRAY_PUSH(merger->arena, &merger->files, file);
    return err;
}

static struct parting *parting_at(struct merger *merger, const char *path, struct stored_file base)
{
    struct parting *parting = map_get(&merger->partings, path);

    if (!parting) {
        parting = arena_alloc(merger->arena, sizeof *parting);
        *parting = (struct parting){path, .stored = {base, base, base}};
        map_put(&merger->partings, merger->arena, path, parting);
    }
    return parting;
}

static struct error *take_changes(struct merger *merger)
{
    struct strings paths = {0};
    struct stored_changes changes;
    struct error *err = NULL;

    for (int side = OURS; !err && side <= THEIRS; side++) {
        err = stored_compare(&changes, merger->arena, merger->merging->repository,
                             merger->trees[BASE], merger->trees[side]);
        ARRAY_EACH (change, &changes) {
            parting_at(merger, change->path, change->before)->stored[side] = change->after;
            ARRAY_PUSH(merger->arena, &paths, change->path);
        }
    }
    strings_sort_unique(&paths);
    for (size_t i = 0; !err && i < paths.count; i++)
        err = take_path(merger, map_get(&merger->partings, paths.items[i]));
    return err;
}

static git_filemode_t merged_mode(const struct stored_file stored[VERSIONS])
{
    int changer = stored[OURS].mode == stored[BASE].mode ? THEIRS : OURS;

    if (!stored[BASE].mode && stored[OURS].mode && stored[THEIRS].mode > stored[OURS].mode)
        return stored[THEIRS].mode;
    return stored[changer].mode ? stored[changer].mode : GIT_FILEMODE_BLOB;
}

static struct error *store(struct merger *merger, const struct tree_file *file)
{
    const struct parting *parting =
        parting_at(merger, in_work_tree(merger, file->path), (struct stored_file){0});
    struct stored_file merged = {.mode = file->merged.data ? merged_mode(parting->stored) : 0};
    struct error *err = NULL;

    if (span_equal(file->merged, parting->read[OURS]))
        merged.id = parting->stored[OURS].id;
    else if (span_equal(file->merged, parting->read[THEIRS]))
        merged.id = parting->stored[THEIRS].id;
    else if (file->merged.data)
        err = stored_write(&merged.id, merger->arena, merger->merging->repository, parting->path,
                           file->merged);
    update(merger, parting, merged);
    return err;
}

static void refuse_file_against_folder(struct merger *merger)
{
    ARRAY_EACH (change, &merger->updates) {
        if (change->action == GIT_TREE_UPDATE_REMOVE)
            continue;
        if (stored_find(merger->trees[OURS], change->path).mode == GIT_FILEMODE_TREE)
            add_clash(merger, change->path, "it is a file on one side and a folder on the other");
        for (const char *folder = path_parent(merger->arena, change->path); *folder;
             folder = path_parent(merger->arena, folder)) {
            git_filemode_t mode = stored_find(merger->trees[OURS], folder).mode;

            if (mode && mode != GIT_FILEMODE_TREE)
                add_clash(merger, folder, "it is a file on one side and a folder on the other");
        }
    }
}

static struct error *merge_trees(git_oid *out, struct merging *merging, git_tree *base,
                                 git_tree *ours, git_tree *theirs)
{
    struct arena *arena = merging->arena;
    struct merger merger = {merging, arena, {base, ours, theirs}, .partings = {0}};
    struct error *err;

    merger.files = (struct tree_merge){arena, .keep = merging->keep, is_taken, .context = &merger,
                                       .rules = settings_merge_rules(&merging->vault->settings)};
    if ((err = take_changes(&merger)))
        return err;
    merge_tree(&merger.files);
    merging->remarks = merger.files.remarks;
    merging->aliases = merger.files.aliases;
    ARRAY_EACH (clash, &merger.files.clashes)
        ARRAY_PUSH(arena, &merging->clashes, *clash);
    for (size_t i = 0; !err && !merging->clashes.count && i < merger.files.count; i++)
        err = store(&merger, merger.files.items[i]);
    refuse_file_against_folder(&merger);
    if (!err && !merging->clashes.count &&
        git_tree_create_updated(out, merging->repository, ours, merger.updates.count,
                                merger.updates.items) < 0)
        return repository_error("cannot write the merged tree");
    return err;
}

struct error *merging_find_bases(struct strings *out, struct arena *arena,
                                 git_repository *repository, const char *a, const char *b)
{
    struct span listed = {0}, line;
    struct error *err = gitcli_ask(
        &listed, arena, repository,
        process_arguments(arena, "git", "rev-parse", arena_printf(arena, "%s...%s", a, b), NULL));

    *out = (struct strings){0};
    while (!err && span_next_line(&line, &listed))
        if (span_starts_with(line, "^"))
            ARRAY_PUSH(arena, out, span_copy(arena, span_slice(line, 1, line.length)));
    strings_sort_unique(out);
    return err;
}

static struct error *tree_of(git_tree **out, const struct merging *merging, const char *id)
{
    return repository_tree_of(out, merging->arena, merging->repository, id);
}

static void release_tree(void *tree)
{
    git_tree_free(tree);
}

/* After merges that crossed, what the two sides share is the merge of their common ancestors. */
static struct error *find_base(git_tree **out, const struct merging *merging, const char *ours,
                               const char *theirs)
{
    struct merging inner = {merging->arena, merging->vault, merging->repository, .keep = KEEP_BOTH};
    struct strings bases;
    git_oid tree;
    struct error *err =
        merging_find_bases(&bases, merging->arena, merging->repository, ours, theirs);

    *out = NULL;
    if (err || !bases.count ||
        (bases.count > 1 &&
         (err = merging_make_tree(&tree, &inner, bases.items[0], bases.items[1]))))
        return err;
    if (bases.count == 1 || inner.clashes.count)
        return tree_of(out, merging, bases.items[0]);
    if (git_tree_lookup(out, merging->repository, &tree) < 0)
        return repository_error("cannot read the merged tree");
    arena_defer(merging->arena, release_tree, *out);
    return NULL;
}

struct error *merging_make_tree(git_oid *out, struct merging *merging, const char *ours,
                                const char *theirs)
{
    git_tree *trees[VERSIONS];
    struct error *err;

    if ((err = find_base(&trees[BASE], merging, ours, theirs)) ||
        (err = tree_of(&trees[OURS], merging, ours)) ||
        (err = tree_of(&trees[THEIRS], merging, theirs)))
        return err;
    return merge_trees(out, merging, trees[BASE], trees[OURS], trees[THEIRS]);
}

struct error *merging_make_commit(git_oid *out, const struct merging *merging, const git_oid *tree,
                                  const char *const parents[2], const char *message, bool may_sign)
{
    struct arena *arena = merging->arena;
    const struct commit_plan plan = {
        .arena = arena, .vault = merging->vault, .repository = merging->repository};
    bool signs = may_sign && repository_flag(merging->repository, "commit.gpgsign");
    struct process_request request = {
        .arguments = process_arguments(arena, "git", "commit-tree", signs ? "-S" : "--no-gpg-sign",
                                       "-p", parents[0], "-p", parents[1],
                                       repository_format_id(arena, tree), NULL),
        .input = span_of(message)};
    struct span id;
    struct error *err = gitcli_run_as_author(&id, &plan, request);

    if (err)
        return err;
    return git_oid_fromstrp(out, span_copy(arena, span_trim(id))) < 0
               ? repository_error("cannot write the merge commit")
               : NULL;
}
