#include "upkeep/ledger_repair.h"

#include "base/file.h"
#include "base/path.h"
#include "history/past.h"
#include "index/lookup.h"
#include "vault/scan.h"

#include <string.h>

/* The versions of one ledger that a later version did not simply add to. */
struct ledger_versions {
    ARRAY_OF(struct span);
    bool dropped; /* a commit removed the file, though its memory is still there */
    struct strings strays;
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

static struct ledger_versions *suspect(struct inquiry *inquiry, const char *path,
                                       struct span version)
{
    struct ledger_versions *versions = map_get(&inquiry->versions, path);

    if (!versions) {
        path = arena_strdup(inquiry->arena, path);
        ARRAY_PUSH(inquiry->arena, &inquiry->paths, path);
        map_put(&inquiry->versions, inquiry->arena, path,
                versions = arena_alloc(inquiry->arena, sizeof *versions));
    }
    ARRAY_PUSH(inquiry->arena, versions,
               (struct span){span_copy(inquiry->arena, version), version.length});
    return versions;
}

/* Otherwise a ledger that a commit removed whole went with its note, or was meant to go. */
static bool was_dropped(const struct inquiry *inquiry, struct arena *scratch,
                        const git_commit *commit, struct span before)
{
    struct ledger ledger;

    ledger_parse(&ledger, scratch, before, INT64_MAX);

    const struct entry *last = ledger_latest_with(&ledger, "path", NULL);

    return last && last->text_hash && !text_starts_with(git_commit_message(commit), "Revert") &&
           index_notes_with_text(scratch, inquiry->vault->index, last->text_hash).count;
}

/* The first commit to name a ledger, going back, holds the version that the file must extend. */
static struct error *look_at_change(struct inquiry *inquiry, struct arena *scratch,
                                    const git_commit *commit, const struct changed_file *file)
{
    git_repository *repository = git_commit_owner(commit);
    struct span before, after;
    struct error *err;

    if ((err =
             past_read(&before, scratch, inquiry->vault, repository, file->path, &file->before)) ||
        (err = past_read(&after, scratch, inquiry->vault, repository, file->path, &file->after)))
        return err;
    if (!map_get(&inquiry->versions, file->path))
        suspect(inquiry, file->path, after);
    if (!after.data && was_dropped(inquiry, scratch, commit, before))
        suspect(inquiry, file->path, before)->dropped = true;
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
            err = look_at_change(inquiry, scratch, commit, &files.items[i]);
    return err;
}

static struct ledger_repair compare(struct arena *arena, const char *path, struct span current,
                                    const struct ledger_versions *versions)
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

/* A file-syncing service or a merge tool names its copy after the ledger: "k3f9x2ab (2).jsonl". */
static const char *ledger_named_by(struct arena *arena, const char *name)
{
    const char *id = arena_strndup(arena, name, strcspn(name, " .-_("));

    return stamp_is_id(id) && strstr(name, ".jsonl") ? vault_ledger_path(arena, id) : NULL;
}

static void find_strays(struct inquiry *inquiry, const char *folder)
{
    struct arena *arena = inquiry->arena;
    struct strings names;

    error_free(folder_list(&names, arena, vault_path(arena, inquiry->vault, folder)));
    ARRAY_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name), *own = ledger_named_by(arena, *name);

        if (!own && text_equal(folder, VAULT_LEDGERS))
            find_strays(inquiry, path);
        if (own && !text_equal(own, path) &&
            !folder_exists(vault_path(arena, inquiry->vault, path))) {
            struct ledger_versions *versions = suspect(inquiry, own, (struct span){0});

            ARRAY_PUSH(arena, &versions->strays, path);
        }
    }
}

/* Adds what the copies have and the mended ledger lacks. */
static struct error *take_in(struct ledger_repair *repair, struct arena *arena,
                             const struct vault *vault, const struct strings *strays)
{
    struct span bytes;
    struct error *err;

    ARRAY_EACH (stray, strays) {
        if ((err = vault_read(&bytes, arena, vault, *stray)))
            return err;

        struct ledger_repair joined =
            compare(arena, repair->path, repair->mended,
                    &(struct ledger_versions){.items = &bytes, .count = 1});

        if (joined.lost) {
            repair->mended = joined.mended;
            ARRAY_PUSH(arena, &repair->strays, *stray);
        }
    }
    return NULL;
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
    find_strays(&inquiry, VAULT_LEDGERS);
    for (size_t i = 0; !err && i < inquiry.paths.count; i++) {
        const char *path = inquiry.paths.items[i];
        const struct ledger_versions *versions = map_get(&inquiry.versions, path);

        if ((err = vault_read(&current, arena, vault, path)) ||
            (!current.data && !versions->items[0].length && !versions->dropped &&
             !versions->strays.count))
            continue;

        struct ledger_repair repair = compare(arena, path, current, versions);

        err = take_in(&repair, arena, vault, &versions->strays);
        if (repair.lost || repair.strays.count || repair.returned || repair.damaged_lines.count)
            ARRAY_PUSH(arena, out, repair);
    }
    return err;
}

struct error *ledger_repair_all(struct change *change)
{
    struct ledger_repairs repairs;
    struct error *err = ledger_find_repairs(&repairs, change->arena, change->vault);

    for (size_t i = 0; !err && i < repairs.count; i++) {
        err = change_write_file(change, repairs.items[i].path, repairs.items[i].mended);
        ARRAY_EACH (stray, &repairs.items[i].strays)
            if (!err && !txn_ignores(change->txn, *stray))
                err = change_write_file(change, *stray, (struct span){0});
    }
    return err;
}
