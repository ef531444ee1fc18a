#include "vault/scan.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static const int64_t NANOSECONDS = 1000000000;

struct scanner {
    struct scan *scan;
    struct arena *arena;
    struct vault *vault;
    struct strings links;
    int64_t started;
};

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * (uint64_t)NANOSECONDS + (uint64_t)time.tv_nsec);
}

static void add_file(struct scanner *scanner, const char *path, const struct stat *status)
{
    int64_t changed = nanoseconds(status->st_ctim);
    const int64_t facts[] = {status->st_size, nanoseconds(status->st_mtim), changed,
                             (int64_t)status->st_ino};
    /* Kernels stamp files from a clock that ticks every few milliseconds; FAT, every two seconds.
     */
    int64_t tick = status->st_ctim.tv_nsec ? NANOSECONDS / 50 : 2 * NANOSECONDS;

    ARRAY_PUSH(
        scanner->arena, scanner->scan,
        (struct scanned_file){
            path, hash_quick((struct span){(const char *)facts, sizeof facts}, 0), status->st_mtime,
            changed > scanner->started - tick && changed < scanner->started + 60 * NANOSECONDS});
}

/* Whether a pattern could match something in the folder. */
static bool leads_into(struct arena *arena, const char *pattern, const char *folder)
{
    const char *slash = strchr(pattern, '/');

    if (!slash || !slash[1] || settings_pattern_matches(pattern, folder))
        return true;
    for (const char *start = path_normalize(arena, pattern + (*pattern == '/')); *start;
         start = path_parent(arena, start))
        if (path_matches(start, folder))
            return true;
    return false;
}

static bool is_worth_entering(const struct scanner *scanner, const char *folder)
{
    const struct settings *settings = &scanner->vault->settings;
    const char *const own[] = {VAULT_LEDGERS, settings->graveyard, settings->folder};
    const char *name = path_name(folder);
    bool hidden = *name == '.' || text_equal(name, "node_modules") || path_within(folder, ".doxa");

    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (*own[i] && (path_within(own[i], folder) || path_within(folder, own[i])))
            return true;
    ARRAY_EACH (pattern, &settings->include)
        if ((!hidden || strstr(*pattern, name)) && leads_into(scanner->arena, *pattern, folder))
            return true;
    return !settings->include.count && !hidden;
}

static void visit(struct strings *folders, struct scanner *scanner, DIR *folder, const char *path,
                  const struct dirent *entry)
{
    bool wanted = entry->d_type != DT_DIR &&
                  (vault_is_note(scanner->vault, path) || vault_ledger_id(scanner->arena, path));
    struct stat status = {.st_mode = entry->d_type == DT_DIR ? S_IFDIR : 0};

    if ((wanted || entry->d_type == DT_UNKNOWN) &&
        fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    if (S_ISDIR(status.st_mode) && is_worth_entering(scanner, path))
        ARRAY_PUSH(scanner->arena, folders, path);
    else if (wanted && S_ISLNK(status.st_mode))
        ARRAY_PUSH(scanner->arena, &scanner->links, path);
    else if (wanted && !S_ISDIR(status.st_mode))
        add_file(scanner, path, &status);
}

static struct error *scan_folder(struct scanner *scanner, const char *path)
{
    DIR *folder = opendir(vault_path(scanner->arena, scanner->vault, path));
    size_t files_before = scanner->scan->count, links_before = scanner->links.count;
    struct strings folders = {0};
    bool is_other_vault = false;

    if (!folder)
        return error_errno("cannot list %s", *path ? path : scanner->vault->folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;

        is_other_vault |= *path && (text_equal(name, ".git") || text_equal(name, ".doxa"));
        if (!text_equal(name, ".") && !text_equal(name, "..") && !text_equal(name, ".git"))
            visit(&folders, scanner, folder, path_join(scanner->arena, path, name), entry);
    }
    closedir(folder);
    if (is_other_vault) {
        scanner->scan->count = files_before;
        scanner->links.count = links_before;
        return NULL;
    }
    ARRAY_EACH (inner, &folders) {
        struct error *err = scan_folder(scanner, *inner);

        if (err && err->kind != ERROR_MISSING)
            vault_warn(scanner->vault, "%s", err->message);
        error_free(err);
    }
    return NULL;
}

/* A link that leaves the vault is not followed: a clone must not widen what doxa reads. */
static void follow_links(struct scanner *scanner)
{
    struct vault *vault = scanner->vault;
    struct map listed = {0};
    struct stat status;

    for (size_t i = 0; scanner->links.count && i < scanner->scan->count; i++)
        map_put(&listed, scanner->arena, scanner->scan->items[i].path, scanner);
    ARRAY_EACH (link, &scanner->links) {
        const char *real = path_real(vault->arena, vault_path(scanner->arena, vault, *link));
        const char *target = real ? path_within(real, vault->folder) : NULL;

        if (!target || path_within(target, ".git") || path_within(*link, VAULT_LEDGERS) ||
            stat(real, &status) < 0 || !S_ISREG(status.st_mode))
            continue;
        if (!map_get(&vault->aliases, target) || settings_is_agent_file(*link))
            map_put(&vault->aliases, vault->arena, target, arena_strdup(vault->arena, *link));
        if (!map_get(&listed, target) && vault_is_note(vault, target))
            add_file(scanner, target, &status);
        map_put(&listed, scanner->arena, target, scanner);
    }
}

struct error *vault_scan(struct scan *out, struct arena *arena, struct vault *vault)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    *out = (struct scan){0};

    struct scanner scanner = {out, arena, vault, .started = nanoseconds(now)};
    struct error *err = scan_folder(&scanner, "");

    follow_links(&scanner);
    ARRAY_EACH (file, out)
        out->signature += hash_quick(span_of(file->path), file->signature);
    return err;
}
