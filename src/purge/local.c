/* What git does not keep: open trials, ingest's queue, reports, git's own logs, and the cache. */
#include "anchor/saved.h"
#include "base/file.h"
#include "base/path.h"
#include "change/recheck.h"
#include "index/embeddings.h"
#include "index/renew.h"
#include "purge/purging.h"
#include "vault/reports.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIZE_LIMIT = 256 * MIB, QUEUE_WAIT_MS = 10000 };

static void list_files(struct strings *out, struct arena *arena, const char *top,
                       const char *folder, const struct purging *pruning)
{
    struct strings names;
    struct stat status;

    error_free(folder_list(&names, arena, path_join(arena, top, folder)));
    ARRAY_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);

        if (text_equal(*name, ".git") || text_equal(path, VAULT_CACHE) ||
            lstat(path_join(arena, top, path), &status) < 0)
            continue;
        if (S_ISREG(status.st_mode))
            ARRAY_PUSH(arena, out, path);
        /* Dependencies and build products would take long to read. */
        else if (S_ISDIR(status.st_mode) &&
                 (!pruning || path_within(pruning->vault->settings.reports, path) ||
                  path_within(path, pruning->vault->settings.reports) ||
                  !txn_ignores(pruning->change->txn, arena_printf(arena, "%s/", path))))
            list_files(out, arena, top, path, pruning);
    }
}

struct strings purge_list_files(const struct purging *purging, const char *folder)
{
    struct strings files = {0};

    list_files(&files, purging->arena, purging->vault->folder, folder, *folder ? NULL : purging);
    return files;
}

static struct error *remove_file(const char *path)
{
    return unlink(path) < 0 && errno != ENOENT ? error_errno("cannot remove %s", path) : NULL;
}

static bool json_quotes(const struct purging *purging, struct arena *arena, struct span text)
{
    json_t *json;

    if (error_failed(json_parse(&json, arena, text)))
        return quotes_stand_in(purging->quotes, text, IN_RECORDS);
    return purge_json(purging, arena, json) ||
           strings_contain(&purging->wordings, json_get_text(json, "words"));
}

/* What is left of a file's text; without data if it is to go. */
typedef struct span cleaner(const struct purging *purging, struct arena *arena, struct span text);

static struct span whole_or_nothing(const struct purging *purging, struct arena *arena,
                                    struct span text)
{
    return json_quotes(purging, arena, text) ? (struct span){0} : text;
}

static struct span clean_json(const struct purging *purging, struct arena *arena, struct span text)
{
    json_t *json, *wrapped = json_new_object(arena);

    if (error_failed(json_parse(&json, arena, text)))
        return whole_or_nothing(purging, arena, text);
    /* One level down, keys may be refs. */
    json_object_set(wrapped, "state", json);
    json = json_object_get(purge_json(purging, arena, wrapped), "state");
    return json ? span_of(json_format(arena, json)) : text;
}

static struct span clean_queue(const struct purging *purging, struct arena *arena, struct span text)
{
    struct buffer kept = buffer_new(arena);
    struct span line, rest = text;

    for (const char *start = rest.data; span_next_line(&line, &rest); start = rest.data)
        if (!json_quotes(purging, arena, line))
            buffer_add(&kept, start, (size_t)(rest.data - start));
    return buffer_span(&kept);
}

static struct span clean_text(const struct purging *purging, struct arena *arena, struct span text)
{
    return quotes_erase(arena, purging->quotes, text, IN_RECORDS);
}

/* Erases the words from a reflog's messages, which follow the tab on each line. */
static struct span clean_reflog(const struct purging *purging, struct arena *arena,
                                struct span text)
{
    struct buffer kept = buffer_new(arena);
    struct span line;

    while (span_next_line(&line, &text)) {
        const char *tab = memchr(line.data, '\t', line.length);
        size_t start = tab ? (size_t)(tab - line.data) + 1 : line.length;

        buffer_add(&kept, line.data, start);
        buffer_add_span(&kept, clean_text(purging, arena, span_slice(line, start, line.length)));
        buffer_add_char(&kept, '\n');
    }
    return buffer_span(&kept);
}

static struct error *clean_file(const struct purging *purging, const char *path, cleaner *clean)
{
    struct arena *scratch = arena_new();
    struct span text = {0};
    struct error *err = file_read_if_present(&text, scratch, path, SIZE_LIMIT);
    struct span left = text.data ? clean(purging, scratch, text) : text;

    if (!err && !span_equal(left, text))
        err = left.data ? file_replace(path, left, true) : remove_file(path);
    arena_free(scratch);
    return err;
}

static struct error *clean_folder(const struct purging *purging, const char *folder, cleaner *clean)
{
    struct strings files = {0};
    struct error *err = NULL;

    list_files(&files, purging->arena, folder, "", NULL);
    for (size_t i = 0; !err && i < files.count; i++)
        err = clean_file(purging, path_join(purging->arena, folder, files.items[i]), clean);
    return err;
}

static struct error *clean_state(const struct purging *purging)
{
    struct arena *scratch = arena_new();
    const char *folder = vault_state_path(scratch, purging->vault, "");
    const char *queue = path_join(scratch, folder, "ingest/queue.jsonl");
    struct strings names;
    struct error *err = folder_list(&names, scratch, folder);

    for (size_t i = 0; !err && i < names.count; i++)
        if (text_ends_with(names.items[i], ".json"))
            err = clean_file(purging, path_join(scratch, folder, names.items[i]), clean_json);
    if (!err && file_exists(queue) &&
        !(err = file_lock(scratch, path_join(scratch, folder, "ingest/queue.lock"), QUEUE_WAIT_MS)))
        err = clean_file(purging, queue, clean_queue);
    if (!err &&
        !(err = clean_file(purging, path_join(scratch, folder, "ingest/failure.txt"), clean_text)))
        err = clean_folder(purging, path_join(scratch, folder, "trials"), whole_or_nothing);
    if (!err)
        err = clean_folder(purging, path_join(scratch, folder, "rechecks"), whole_or_nothing);
    if (!err)
        err =
            clean_folder(purging, path_join(scratch, folder, PRIVATE_GRAVEYARD), whole_or_nothing);
    ARRAY_EACH (id, &purging->result->ids)
        recheck_forget(scratch, purging->vault, *id);
    arena_free(scratch);
    return err;
}

static struct error *clean_git_logs(const struct purging *purging)
{
    git_repository *repository = txn_repository(purging->change->txn);
    const char *folders[] = {git_repository_path(repository), git_repository_commondir(repository)};
    struct error *err = NULL;

    for (size_t i = 0; !err && i < COUNT_OF(folders); i++)
        if (!(err = clean_folder(purging, path_join(purging->arena, folders[i], "logs"),
                                 clean_reflog)))
            err = clean_file(purging, path_join(purging->arena, folders[i], "COMMIT_EDITMSG"),
                             clean_text);
    return err;
}

/* Deletes the reports, which may spell the words in ways that a search misses. They can be made
 * again. */
static struct error *remove_reports(const struct purging *purging)
{
    struct strings made = reports_made(purging->arena, purging->vault);

    ARRAY_EACH (item, &made) {
        const char *path = vault_path(purging->arena, purging->vault, *item);

        if (folder_exists(path))
            folder_remove(path);
        else
            unlink(path);
        if (file_exists(path))
            return error_new(ERROR_SYSTEM, "cannot remove %s", path);
    }
    return NULL;
}

struct error *purge_local_files(const struct purging *purging)
{
    struct error *err;

    if ((err = clean_state(purging)) || (err = remove_reports(purging)))
        return err;
    return clean_git_logs(purging);
}

struct error *purge_cache(struct vault *vault)
{
    struct error *err = index_renew(vault);

    if (!err)
        err = saved_erase(vault);
    return error_context(err ? err : embeddings_prune(vault),
                         "the notes are purged, but not the cache; delete " VAULT_CACHE);
}
