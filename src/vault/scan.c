#include "vault/scan.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/system.h"
#include "vault/agent_files.h"
#include "vault/folder_entries.h"
#include "vault/ignore.h"
#include "vault/shared_ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const int64_t NANOSECONDS = 1000000000;

/* Most of a scan is the kernel's work for each file, so threads look at the files a batch at a
 * time. One of them starts while the folders are still being listed. */
enum { BATCH_FILES = 128, BATCHES_FOR_A_THREAD = 4, MOST_THREADS = 8 };

/* Names from one folder. */
struct batch {
    const char *folder;
    const char *const *paths;
    size_t count;
    struct scanned_file *files; /* for each name; without a path if it is not a note or ledger */
    bool *is_link;
};

struct vault_scanner {
    struct scan *scan;
    struct arena *arena;
    struct vault *vault;
    const struct scan_request *request;
    int64_t started;
    struct error *failure; /* of the listing */
    size_t names;          /* in all batches */

    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t has_news;
    struct {
        ARRAY_OF(struct batch);
    } batches;
    size_t next_batch;
    bool is_listed; /* no more batches will come */
};

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * (uint64_t)NANOSECONDS + (uint64_t)time.tv_nsec);
}

static struct scanned_file describe(const struct vault_scanner *scanner, const char *path,
                                    const struct stat *status)
{
    int64_t changed = nanoseconds(status->st_ctim);
    const int64_t facts[] = {status->st_size, nanoseconds(status->st_mtim), changed,
                             (int64_t)status->st_ino};
    /* Kernels stamp files from a clock that ticks every few milliseconds; FAT, every two seconds.
     */
    int64_t tick = status->st_ctim.tv_nsec ? NANOSECONDS / 50 : 2 * NANOSECONDS;

    return (struct scanned_file){
        path,
        hash_quick(span_of(path), hash_quick((struct span){(const char *)facts, sizeof facts}, 0)),
        status->st_mtime, (size_t)status->st_size,
        changed > scanner->started - tick &&
            changed<scanner->started + 60 * NANOSECONDS, status->st_nlink> 1};
}

/* Whether a pattern could match something in the folder. */
static bool leads_into(struct arena *arena, const char *pattern, const char *folder)
{
    const char *slash = strchr(pattern, '/');

    /* `init` lists plain paths, and each is tried on every folder that a scan meets. */
    if (*pattern == '/' && !strpbrk(pattern, "*?[\\")) {
        const char *listed = pattern + 1;

        if (text_ends_with(listed, "/") || strstr(listed, "./") || strstr(listed, "//"))
            listed = path_normalize(arena, listed);
        return path_within(listed, folder) || path_within(folder, listed);
    }
    if (!slash || !slash[1] || settings_pattern_matches(pattern, folder))
        return true;
    for (const char *start = path_normalize(arena, pattern + (*pattern == '/')); *start;
         start = path_parent(arena, start))
        if (path_matches(start, folder))
            return true;
    return false;
}

static bool is_own_folder(const struct settings *settings, const char *path)
{
    const char *const own[] = {VAULT_LEDGERS, settings->graveyard, settings->folder};

    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (*own[i] && (path_within(own[i], path) || path_within(path, own[i])))
            return true;
    return false;
}

bool vault_scan_enters(struct arena *arena, const struct vault *vault, const char *folder)
{
    const struct settings *settings = &vault->settings;
    const char *name = path_name(folder);
    bool hidden = *name == '.' || text_equal(name, "node_modules") || path_within(folder, ".doxa");

    if (is_own_folder(settings, folder) ||
        (agent_folder_holds_files(folder) && vault_takes_agent_files_at(vault, folder)))
        return true;
    ARRAY_EACH (pattern, &settings->include)
        if ((!hidden || strstr(*pattern, name)) && leads_into(arena, *pattern, folder))
            return true;
    if (settings->include.count || *folder == '.' || strstr(folder, "/.") || hidden)
        return false;
    return !vault_is_backup(folder) && !ignores_folder(vault->ignores, folder);
}

bool vault_scan_ignores(const struct vault *vault, const char *path)
{
    return ignores_file(vault->ignores, path) && !is_own_folder(&vault->settings, path) &&
           agent_file_kind(path) == AGENT_FILE_NONE && !vault_includes(vault, path) &&
           !map_get(&vault->imports, path) && !map_get(&vault->aliases, path);
}

static void add_batches(struct vault_scanner *scanner, const char *folder,
                        const struct strings *paths)
{
    struct scanned_file *files = arena_array(scanner->arena, paths->count, sizeof *files);
    bool *is_link = arena_array(scanner->arena, paths->count, sizeof *is_link);

    pthread_mutex_lock(&scanner->lock);
    for (size_t at = 0; at < paths->count; at += BATCH_FILES) {
        size_t count = paths->count - at < BATCH_FILES ? paths->count - at : BATCH_FILES;

        ARRAY_PUSH(scanner->arena, &scanner->batches,
                   (struct batch){folder, paths->items + at, count, files + at, is_link + at});
    }
    pthread_mutex_unlock(&scanner->lock);
    /* Waking a thread for a few names would cost more than it saves. */
    if (scanner->names % BATCH_FILES + paths->count >= BATCH_FILES)
        pthread_cond_signal(&scanner->has_news);
    scanner->names += paths->count;
}

static struct error *list_folders(struct vault_scanner *scanner, const struct strings *folders);

static struct error *list_folder(struct vault_scanner *scanner, const char *path)
{
    if (scanner->request->entering)
        scanner->request->entering(scanner->request->context, path);

    struct folder_entries entries;
    struct error *err = folder_entries_read(&entries, scanner->arena, scanner->vault->folder, path);

    if (err || (*path && entries.is_project))
        return err;
    ARRAY_PUSH(scanner->arena, &scanner->scan->folders, path);
    add_batches(scanner, path, &entries.files);
    return list_folders(scanner, &entries.folders);
}

/* Only the vault's own folder has to be readable. */
static struct error *list_folders(struct vault_scanner *scanner, const struct strings *folders)
{
    ARRAY_EACH (folder, folders) {
        if (!**folder)
            return list_folder(scanner, "");

        struct error *err = vault_scan_enters(scanner->arena, scanner->vault, *folder)
                                ? list_folder(scanner, *folder)
                                : NULL;

        if (err && err->kind != ERROR_MISSING)
            vault_warn(scanner->vault, "%s", err->message);
        error_free(err);
    }
    return NULL;
}

static void look_at_batch(const struct vault_scanner *scanner, struct arena *scratch,
                          const struct batch *batch)
{
    int folder = system_open_folder(vault_path(scratch, scanner->vault, batch->folder));
    bool holds_ledgers = path_within(batch->folder, VAULT_LEDGERS);
    struct stat status;

    for (size_t i = 0; folder >= 0 && i < batch->count; i++) {
        const char *path = batch->paths[i];

        if (((holds_ledgers && vault_ledger_id(scratch, path)) ||
             vault_is_note(scanner->vault, path)) &&
            fstatat(folder, path_name(path), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            !S_ISDIR(status.st_mode)) {
            batch->files[i] = describe(scanner, path, &status);
            batch->is_link[i] = S_ISLNK(status.st_mode);
        }
    }
    if (folder >= 0)
        close(folder);
}

/* Waits for one if need be. Returns false once there will be no more. */
static bool take_batch(struct batch *out, struct vault_scanner *scanner)
{
    pthread_mutex_lock(&scanner->lock);
    while (scanner->next_batch == scanner->batches.count && !scanner->is_listed)
        pthread_cond_wait(&scanner->has_news, &scanner->lock);

    bool has_one = scanner->next_batch < scanner->batches.count;

    if (has_one)
        *out = scanner->batches.items[scanner->next_batch++];
    pthread_mutex_unlock(&scanner->lock);
    return has_one;
}

static void look_at_batches(void *context)
{
    struct vault_scanner *scanner = context;
    struct arena *scratch = arena_new();

    for (struct batch batch; take_batch(&batch, scanner);)
        look_at_batch(scanner, scratch, &batch);
    arena_free(scratch);
}

/* Lists what was asked for, and then joins the thread that is looking at the files. */
static void list_and_look(void *context)
{
    struct vault_scanner *scanner = context;

    scanner->failure = list_folders(scanner, &scanner->request->folders);
    ARRAY_EACH (file, &scanner->request->files)
        add_batches(scanner, path_parent(scanner->arena, *file), &(struct strings){file, 1, 1});
    pthread_mutex_lock(&scanner->lock);
    scanner->is_listed = true;
    pthread_mutex_unlock(&scanner->lock);
    pthread_cond_signal(&scanner->has_news);

    size_t threads = scanner->names / BATCH_FILES / BATCHES_FOR_A_THREAD;
    size_t most = parallel_processors() < MOST_THREADS ? parallel_processors() : MOST_THREADS;

    parallel_run(look_at_batches, scanner, threads < most ? threads : most - 1);
}

static void gather_files(struct vault_scanner *scanner)
{
    struct scan *scan = scanner->scan;

    scan->items = arena_array(scanner->arena, scanner->names, sizeof *scan->items);
    scan->capacity = scanner->names;
    ARRAY_EACH (batch, &scanner->batches) {
        for (size_t i = 0; i < batch->count; i++) {
            if (!batch->files[i].path || vault_scan_ignores(scanner->vault, batch->files[i].path))
                continue;
            if (batch->is_link[i])
                ARRAY_PUSH(scanner->arena, &scan->links, batch->files[i].path);
            else
                scan->items[scan->count++] = batch->files[i];
        }
    }
}

/* A link that leaves the vault is not followed: a clone must not widen what doxa reads. */
static void follow_links(struct vault_scanner *scanner)
{
    struct vault *vault = scanner->vault;
    struct map listed = {0};
    struct stat status;

    for (size_t i = 0; scanner->scan->links.count && i < scanner->scan->count; i++)
        map_put(&listed, scanner->arena, scanner->scan->items[i].path, scanner);
    ARRAY_EACH (link, &scanner->scan->links) {
        const char *real = path_real(vault->arena, vault_path(scanner->arena, vault, *link));
        const char *target = real ? path_within(real, vault->folder) : NULL;

        if (!target || path_within(target, ".git") || path_within(*link, VAULT_LEDGERS) ||
            stat(real, &status) < 0 || !S_ISREG(status.st_mode))
            continue;
        if (!map_get(&vault->aliases, target) || agent_file_is_loaded(*link))
            map_put(&vault->aliases, vault->arena, target, arena_strdup(vault->arena, *link));
        if (!map_get(&listed, target) && vault_is_note(vault, target))
            ARRAY_PUSH(scanner->arena, scanner->scan, describe(scanner, target, &status));
        map_put(&listed, scanner->arena, target, scanner);
    }
}

static bool is_listed(const struct scan *scan, const char *path)
{
    ARRAY_EACH (file, scan)
        if (text_equal(file->path, path))
            return true;
    return false;
}

static void follow_imports(struct vault_scanner *scanner)
{
    struct vault *vault = scanner->vault;
    struct agent_files files = {0};
    struct stat status;

    ARRAY_EACH (file, scanner->scan)
        if (agent_file_can_import(file->path))
            ARRAY_PUSH(scanner->arena, &files, (struct agent_file){.path = file->path});
    agent_files_add_imports(&files, scanner->arena, vault->folder);
    ARRAY_EACH (file, &files) {
        if (!file->imported_by)
            continue;
        map_put(&vault->imports, vault->arena, arena_strdup(vault->arena, file->path),
                arena_strdup(vault->arena, file->imported_by));
        ARRAY_PUSH(scanner->arena, &scanner->scan->imports, file->imported_by);
        ARRAY_PUSH(scanner->arena, &scanner->scan->imports, file->path);
        if (!is_listed(scanner->scan, file->path) && vault_is_note(vault, file->path) &&
            stat(vault_path(scanner->arena, vault, file->path), &status) == 0 &&
            S_ISREG(status.st_mode))
            ARRAY_PUSH(scanner->arena, scanner->scan, describe(scanner, file->path, &status));
    }
}

struct error *vault_scan_part(struct scan *out, struct arena *arena, struct vault *vault,
                              const struct scan_request *request)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    *out = (struct scan){0};
    if (strings_contain(&request->folders, ""))
        vault->ignores = ignores_new(vault->arena, vault->folder);
    vault->imports = (struct map){0};

    struct vault_scanner scanner = {out,
                                    arena,
                                    vault,
                                    request,
                                    .started = nanoseconds(now),
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .has_news = PTHREAD_COND_INITIALIZER};

    parallel_both((struct side_job){list_and_look, &scanner},
                  (struct side_job){look_at_batches, &scanner});
    gather_files(&scanner);
    follow_links(&scanner);
    follow_imports(&scanner);
    shared_ledger_add_to_scan(out, arena, vault);
    ARRAY_EACH (file, out)
        out->signature += file->signature;
    return scanner.failure;
}

struct error *vault_scan(struct scan *out, struct arena *arena, struct vault *vault)
{
    const char *all = "";

    return vault_scan_part(out, arena, vault, &(struct scan_request){.folders = {&all, 1, 1}});
}

struct scan_job {
    struct scan *out;
    struct arena *arena;
    struct vault vault; /* a copy with an arena of its own */
    struct error *err;
};

static void run_scan(void *context)
{
    struct scan_job *job = context;

    job->err = vault_scan(job->out, job->arena, &job->vault);
}

struct error *vault_scan_beside(struct scan *out, struct arena *arena, struct vault *vault,
                                const struct side_job *meanwhile)
{
    if (!meanwhile)
        return vault_scan(out, arena, vault);

    struct scan_job job = {out, arena, .vault = *vault};

    job.vault.arena = arena_new();
    job.vault.warnings = (struct strings){0};
    arena_adopt(vault->arena, job.vault.arena);
    parallel_both((struct side_job){run_scan, &job}, *meanwhile);
    vault->aliases = job.vault.aliases;
    vault->imports = job.vault.imports;
    vault->ignores = job.vault.ignores;
    ARRAY_EACH (warning, &job.vault.warnings)
        vault_warn(vault, "%s", *warning);
    return job.err;
}
