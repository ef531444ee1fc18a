#include "history/screening.h"

#include "history/git_command.h"
#include "history/stored.h"

#include <string.h>

static struct stored_file staged_version(const struct commit_plan *plan, const char *path)
{
    if (!plan->staging.index)
        return gitcli_staged_version(&plan->staged, path);

    const git_index_entry *entry = git_index_get_bypath(plan->staging.index, path, 0);

    return entry ? (struct stored_file){entry->id, entry->mode} : (struct stored_file){0};
}

static struct span read_version(const struct commit_plan *plan, const char *path,
                                struct stored_file file)
{
    struct span bytes = {0};

    if (stored_is_regular(file))
        error_free(stored_read(&bytes, plan->arena, plan->repository, path, file));
    return bytes;
}

static bool is_filtered(const struct commit_plan *plan, const char *path)
{
    const char *name = NULL;

    return git_attr_get(&name, plan->repository, GIT_ATTR_CHECK_FILE_THEN_INDEX, path, "filter") ==
               0 &&
           git_attr_value(name) == GIT_ATTR_VALUE_STRING && !text_equal(name, "lfs");
}

struct leaks screening_of_hand_edit(const struct commit_plan *plan, const char *path,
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
    if (!leaks.count || is_filtered(plan, path))
        return (struct leaks){0};
    leaks_drop_known(&leaks, plan->arena, path, read_version(plan, path, committed));
    for (size_t i = 0; leaks.count && i < others->count; i++) {
        const char *other = others->items[i];

        leaks_drop_known(&leaks, plan->arena, other,
                         read_version(plan, other, stored_find(plan->head_tree, other)));
    }
    return leaks;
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

struct leaks screening_of_writes(const struct commit_plan *plan)
{
    struct leaks leaks = {0};

    ARRAY_EACH (write, &plan->journal)
        leaks_find(&leaks, plan->arena, write->path, new_part(write));
    ARRAY_EACH (write, &plan->journal)
        leaks_drop_known(&leaks, plan->arena, write->path, write->before);
    for (size_t i = 0; leaks.count && i < plan->journal.adopted.count; i++) {
        const char *path = plan->journal.adopted.items[i];

        leaks_drop_known(&leaks, plan->arena, path,
                         read_version(plan, path, stored_find(plan->head_tree, path)));
    }
    return leaks;
}

bool screening_finds_kept(const struct commit_plan *plan, const struct leaks *leaks)
{
    struct leaks gone = {0};

    ARRAY_EACH (leak, leaks)
        ARRAY_PUSH(plan->arena, &gone, *leak);
    ARRAY_EACH (write, &plan->journal)
        leaks_drop_known(&gone, plan->arena, write->path, write->after);
    return gone.count < leaks->count;
}
