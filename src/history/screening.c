#include "history/screening.h"

#include "base/path.h"
#include "history/git_command.h"
#include "history/stored.h"

#include <string.h>

static struct stored_file staged_version(const struct commit_plan *plan, const char *path)
{
    if (!plan->staging.index)
        return gitcli_staged_version(&plan->staged, path);
    return staging_version(&plan->staging, path);
}

static struct span read_version(const struct commit_plan *plan, const char *path,
                                struct stored_file file)
{
    struct span bytes = {0};

    if (stored_is_regular(file))
        error_free(stored_read(&bytes, plan->arena, plan->repository, path, file));
    return bytes;
}

/* Looks in `bytes`, and in the version that the user has staged. A file that git stores through a
 * filter is left to the guard on pushing, which sees whether that encrypts it. */
static struct leaks find_in_edit(const struct commit_plan *plan, const char *path,
                                 struct span bytes, const struct strings *others)
{
    struct stored_file committed = stored_find(plan->head_tree, path);
    struct stored_file staged = staged_version(plan, path);
    struct leaks leaks = {0};

    leaks_find(&leaks, plan->arena, path, bytes);
    if (!leaks.count && !stored_equal(staged, committed)) {
        leaks_find(&leaks, plan->arena, path, read_version(plan, path, staged));
        ARRAY_EACH (leak, &leaks)
            leak->kind = arena_printf(plan->arena, "%s, in the version that is staged", leak->kind);
    }
    if (!leaks.count || repository_hiding_filter(plan->repository, path))
        return (struct leaks){0};
    leaks_drop_known(&leaks, plan->arena, path, read_version(plan, path, committed));
    for (size_t i = 0; leaks.count && i < others->count; i++) {
        const char *other = others->items[i];

        leaks_drop_known(&leaks, plan->arena, other,
                         read_version(plan, other, stored_find(plan->head_tree, other)));
    }
    return leaks;
}

static struct leaks unasked_in_edit(struct screening *screening, const struct commit_plan *plan,
                                    const char *path, struct span bytes,
                                    const struct strings *others)
{
    struct leaks leaks = find_in_edit(plan, path, bytes, others);

    if (!screening->allows_edited)
        return leaks;
    screening->has_let_through |= leaks.count > 0;
    return (struct leaks){0};
}

static const char *objection_to(struct arena *arena, const struct leaks *leaks)
{
    return arena_printf(arena,
                        "%s, so doxa does not commit that file; edit it, or use 'doxa commit "
                        "--allow-secrets'",
                        leaks_describe(arena, leaks));
}

const char *screening_of_adopted(struct screening *screening, const struct commit_plan *plan,
                                 const char *path, const struct strings *others)
{
    /* A first commit may adopt gigabytes, so each file's bytes are let go at once. */
    struct commit_plan passing = *plan;
    struct span bytes = {0};
    mode_t mode;

    passing.arena = arena_new();
    error_free(journal_read_file(&bytes, &mode, passing.arena,
                                 path_join(passing.arena, plan->vault->work_tree, path)));

    struct leaks leaks = unasked_in_edit(screening, &passing, path, bytes, others);
    const char *objection = leaks.count ? objection_to(plan->arena, &leaks) : NULL;

    arena_free(passing.arena);
    return objection;
}

/* A ledger only grows, and may be long. */
static struct span new_part(const struct file_write *write)
{
    struct span before = write->before, after = write->after;
    bool is_appended = text_ends_with(write->path, ".jsonl") && before.length &&
                       after.length >= before.length &&
                       memcmp(after.data, before.data, before.length) == 0;

    return is_appended ? span_slice(after, before.length, after.length) : after;
}

/* A batch writes thousands of files, and nothing is kept for those that are clean. */
static bool has_leaks(const struct file_write *write)
{
    struct arena *scratch = arena_new();
    struct leaks leaks = {0};

    leaks_find(&leaks, scratch, write->path, new_part(write));
    arena_free(scratch);
    return leaks.count > 0;
}

struct error *screening_of_writes(struct screening *screening, const struct commit_plan *plan)
{
    struct leaks leaks = {0};

    ARRAY_EACH (write, &plan->journal)
        if (has_leaks(write))
            leaks_find(&leaks, plan->arena, write->path, new_part(write));
    ARRAY_EACH (write, &plan->journal)
        leaks_drop_known(&leaks, plan->arena, write->path, write->before);
    for (size_t i = 0; leaks.count && i < plan->journal.adopted.count; i++) {
        const char *path = plan->journal.adopted.items[i];

        leaks_drop_known(&leaks, plan->arena, path,
                         read_version(plan, path, stored_find(plan->head_tree, path)));
    }
    if (leaks.count && !screening->allows_written)
        return error_new(ERROR_INPUT, "nothing was written: the new %s",
                         leaks_describe(plan->arena, &leaks));
    screening->has_let_through |= leaks.count > 0;
    return NULL;
}

static bool any_is_kept(const struct commit_plan *plan, const struct leaks *leaks)
{
    struct leaks gone = {0};

    ARRAY_EACH (leak, leaks)
        ARRAY_PUSH(plan->arena, &gone, *leak);
    ARRAY_EACH (write, &plan->journal)
        leaks_drop_known(&gone, plan->arena, write->path, write->after);
    return gone.count < leaks->count;
}

struct error *screening_of_overwritten(struct screening *screening, struct commit_plan *plan)
{
    struct strings paths = journal_paths(plan->arena, &plan->journal);

    ARRAY_EACH (write, &plan->journal) {
        struct leaks leaks = unasked_in_edit(screening, plan, write->path, write->before, &paths);

        if (leaks.count && any_is_kept(plan, &leaks))
            return error_new(ERROR_INPUT, "%s", objection_to(plan->arena, &leaks));
        plan->folds_hand_edits |= leaks.count > 0;
    }
    return NULL;
}
