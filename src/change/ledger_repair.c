#include "change/ledger_repair.h"

#include "history/past.h"
#include "vault/scan.h"

#include <string.h>

/* The versions of one ledger that a later version did not simply add to. */
struct versions {
    ARRAY_OF(struct span);
};

struct inquiry {
    struct arena *arena;
    struct vault *vault;
    struct strings paths;
    struct map versions;
};

static bool extends(struct span later, struct span earlier)
{
    return !earlier.length || (later.length >= earlier.length &&
                               memcmp(later.data, earlier.data, earlier.length) == 0);
}

static void suspect(struct inquiry *inquiry, const char *path, struct span version)
{
    struct versions *versions = map_get(&inquiry->versions, path);

    if (!versions) {
        path = arena_strdup(inquiry->arena, path);
        ARRAY_PUSH(inquiry->arena, &inquiry->paths, path);
        map_put(&inquiry->versions, inquiry->arena, path,
                versions = arena_alloc(inquiry->arena, sizeof *versions));
    }
    ARRAY_PUSH(inquiry->arena, versions,
               (struct span){span_copy(inquiry->arena, version), version.length});
}

/* The first commit to name a ledger, going back, holds the version that the file must extend. */
static struct error *look_at_change(struct inquiry *inquiry, struct arena *scratch,
                                    git_repository *repository, const struct changed_file *file)
{
    struct span before, after;
    struct error *err;

    if ((err =
             past_read(&before, scratch, inquiry->vault, repository, file->path, &file->before)) ||
        (err = past_read(&after, scratch, inquiry->vault, repository, file->path, &file->after)))
        return err;
    if (!map_get(&inquiry->versions, file->path))
        suspect(inquiry, file->path, after);
    /* A ledger that a commit removed whole went with its note, as in a revert. */
    if (after.data && !extends(after, before))
        suspect(inquiry, file->path, before);
    return NULL;
}

static struct error *look_at_commit(bool *done, struct arena *scratch, const git_commit *commit,
                                    void *context)
{
    struct inquiry *inquiry = context;
    struct changed_files files;
    struct error *err = past_changed_files(&files, scratch, inquiry->vault, commit);

    *done = false;
    for (size_t i = 0; !err && i < files.count; i++)
        if (vault_ledger_id(scratch, files.items[i].path))
            err = look_at_change(inquiry, scratch, git_commit_owner(commit), &files.items[i]);
    return err;
}

static struct ledger_repair compare(struct arena *arena, const char *path, struct span current,
                                    const struct versions *versions)
{
    struct ledger_repair repair = {.path = path};
    struct buffer mended = buffer_new(arena);
    struct ledger ledger;
    struct map present = {0};

    ledger_parse(&ledger, arena, current, INT64_MAX);
    ARRAY_EACH (line, &ledger.damaged_lines)
        ARRAY_PUSH(arena, &repair.damaged_lines, *line);
    repair.returned = ledger.returned;

    size_t standing = ledger.count;

    for (size_t i = 0;; ledger_parse(&ledger, arena, versions->items[i++], INT64_MAX)) {
        ARRAY_EACH (entry, &ledger) {
            if (map_get(&present, entry->id))
                continue;
            map_put(&present, arena, entry->id, entry);
            buffer_printf(&mended, "%s\n", json_format(arena, entry->json));
        }
        if (i == versions->count)
            break;
    }
    /* What was purged is not lost, and must not come back from history. */
    repair.mended = ledger_without_purged(arena, buffer_span(&mended));
    ledger_parse(&ledger, arena, repair.mended, INT64_MAX);
    repair.lost = ledger.count > standing ? ledger.count - standing : 0;
    repair.returned += ledger.count < standing ? standing - ledger.count : 0;
    return repair;
}

struct error *ledger_find_repairs(struct ledger_repairs *out, struct arena *arena,
                                  struct vault *vault)
{
    struct inquiry inquiry = {.arena = arena, .vault = vault};
    git_repository *repository;
    struct scan scan;
    struct span current;
    struct error *err = vault_scan(&scan, arena, vault);

    *out = (struct ledger_repairs){0};
    if (!err && vault->work_tree && !(err = repository_open(&repository, arena, vault->folder)))
        err = past_each_commit(repository, look_at_commit, &inquiry);
    ARRAY_EACH (file, &scan)
        if (vault_ledger_id(arena, file->path))
            suspect(&inquiry, file->path, (struct span){0});
    for (size_t i = 0; !err && i < inquiry.paths.count; i++) {
        const char *path = inquiry.paths.items[i];
        const struct versions *versions = map_get(&inquiry.versions, path);

        if ((err = vault_read(&current, arena, vault, path)) ||
            (!current.data && !versions->items[0].length))
            continue;

        struct ledger_repair repair = compare(arena, path, current, versions);

        if (repair.lost || repair.returned || repair.damaged_lines.count)
            ARRAY_PUSH(arena, out, repair);
    }
    return err;
}

struct error *ledger_repair_all(struct change *change)
{
    struct ledger_repairs repairs;
    struct error *err = ledger_find_repairs(&repairs, change->arena, change->vault);

    for (size_t i = 0; !err && i < repairs.count; i++)
        err = change_write_file(change, repairs.items[i].path, repairs.items[i].mended);
    return err;
}
