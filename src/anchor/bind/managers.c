/* Package managers, which are known by their lock files. */
#include "anchor/binding.h"

struct lock_file {
    const char *manager, *name, *ecosystem;
};

static const struct lock_file lock_files[] = {
    {"npm", "package-lock.json", "node"}, {"pnpm", "pnpm-lock.yaml", "node"},
    {"yarn", "yarn.lock", "node"},        {"bun", "bun.lock", "node"},
    {"bun", "bun.lockb", "node"},         {"uv", "uv.lock", "python"},
    {"poetry", "poetry.lock", "python"},  {"pdm", "pdm.lock", "python"},
    {"pipenv", "Pipfile.lock", "python"},
};

/* Returns such a file in that folder, or for NULL in any that is live. */
static const struct tree_entry *find_lock(struct binder *binder, const struct lock_file *lock,
                                          const struct tree_entry *folder, moment when)
{
    struct tree_entries alike = tree_named(&binder->tree, lock->name);

    ARRAY_EACH (file, &alike)
        if (text_equal((*file)->name, lock->name) && tree_version(*file, when) &&
            (folder ? (*file)->parent == folder : (*file)->purpose == PURPOSE_LIVE))
            return *file;
    return NULL;
}

static struct binding bind_manager(struct binder *binder, const struct mention *mention,
                                   moment when)
{
    for (size_t i = 0; i < COUNT_OF(lock_files); i++) {
        if (!text_equal(lock_files[i].manager, mention->name))
            continue;

        const struct tree_entry *file = find_lock(binder, &lock_files[i], NULL, when);

        /* That it is still in use says nothing of the command. */
        if (file)
            return (struct binding){.outcome = when == NOW ? BINDING_UNSURE : BINDING_HOLDS,
                                    .is_firm = true,
                                    .file = file,
                                    .value = lock_files[i].ecosystem};
    }
    return (struct binding){.outcome = BINDING_ABSENT};
}

static void settle_manager(struct binder *binder, const struct case_file *found,
                           struct anchor *anchor)
{
    const struct tree_entry *gone = found->then.file;

    for (size_t i = 0; gone && i < COUNT_OF(lock_files); i++) {
        const struct tree_entry *file = find_lock(binder, &lock_files[i], gone->parent, NOW);

        if (!file || !text_equal(lock_files[i].ecosystem, found->then.value) ||
            tree_version(file, found->when))
            continue;
        /* `npm run` serves whichever manager installed the packages. */
        anchor->level = found->mention->is_guess ? LEVEL_SUSPECT : LEVEL_DEAD;
        anchor->now = lock_files[i].manager;
        anchor->evidence = file->path;
        anchor->commit = binder->tree.commits.items[tree_last_seen(gone) - 1].id;
        anchor->why =
            arena_printf(binder->arena, "is no longer the package manager: %s replaced %s",
                         file->path, gone->name);
    }
}

const struct mention_rules rules_for_managers = {ANCHOR_DEPENDENCY, false, bind_manager,
                                                 settle_manager};
